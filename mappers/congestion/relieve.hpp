#pragma once
#include "mappers/base/problem.hpp"
#include "mappers/base/runner.hpp"

namespace topomgr {
/// Lowers the largest load over bandwidth of any link, by annealing on the network's real routes: first whole
/// nodes' contents, then single tasks. `slot_of` is valid, and within the problem's room.
void relieve_congestion(const Problem& problem, const TimeModel& model, Effort effort, Labels& slot_of,
                        Random& random, Runner& runner);
} // namespace topomgr
