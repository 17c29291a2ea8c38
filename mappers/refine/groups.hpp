#pragma once
#include "mappers/refine/anneal.hpp"

namespace topomgr {
/// The greatest common divisor of the capacities: the largest block that fits every site evenly.
Load common_unit(std::span<const Load> capacities);

/// Anneals the positions of whole sites' contents, or of equal parts of them where sites differ in size. The
/// placement stays as it is unless that lowers its cost.
void anneal_groups(const Instance& instance, const Cooling& cooling, Labels& site_of, Random& random,
                   Runner& runner);
} // namespace topomgr
