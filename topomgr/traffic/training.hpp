#pragma once
#include "topomgr/support/spec.hpp"
#include "topomgr/traffic/phase.hpp"

#include <vector>

namespace topomgr {
/// One step of training a transformer, with ranks in Megatron's order: tensor, context, data, pipeline. Reads
/// the degrees of parallelism and the model's sizes from the spec.
std::vector<Phase> training_step(int ranks, Library library, Spec& spec);
} // namespace topomgr
