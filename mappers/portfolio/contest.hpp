#pragma once
#include "mappers/refine/refine.hpp"

namespace topomgr {
/// Runs jobs on the threads and the team, and keeps the cheapest placement or, among equals, the first. Under
/// a time limit, jobs after the first start only while most of the time is left. An empty `phase` reports no
/// progress. Collective over the team.
Placement run_contest(std::string_view phase, int jobs, int vertices, const Team& team, Runner& runner,
                      const std::function<Placement(int)>& job);
} // namespace topomgr
