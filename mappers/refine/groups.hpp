#pragma once
#include "mappers/refine/anneal.hpp"

namespace topomgr {

/// Anneals the positions of whole sites' contents, or of equal parts of them where sites differ in size. The
/// placement stays as it is unless that lowers its cost.
void anneal_groups(const Instance& instance, const Cooling& cooling, Labels& site_of, Random& random,
                   Runner& runner);
} // namespace topomgr
