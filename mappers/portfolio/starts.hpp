#pragma once
#include "mappers/portfolio/search.hpp"

namespace topomgr {
/// Builds a first placement and refines it briefly.
using Start = std::function<Placement(Random&)>;

/// The brief refinement that a start gets.
Placement polish(const Instance& instance, Labels site_of, double work, Random& random, Runner& runner);

/// The starts that suit the instance, sharing `work` sweeps between them. There is at least one if any method
/// is allowed or a placement is given. They refer to the arguments.
std::vector<Start> choose_starts(const Instance& instance, const Hints& hints, Methods methods, double work,
                                 Runner& runner);
} // namespace topomgr
