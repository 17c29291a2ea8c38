#pragma once
#include "topomgr/scoring/calibration.hpp"
#include "topomgr/scoring/trials.hpp"

#include <vector>

namespace topomgr::calibrate {
/// Carries out rank 0's plan, one pair at a time, and gives every rank the result. It is collective on
/// MPI_COMM_WORLD, whose default error handler ends the job if a call fails.
std::vector<PingPong> measure(std::vector<PingPong> plan);
/// Likewise.
std::vector<Trial> measure(std::vector<Trial> plan);

/// Collective: one rank on each of the job's nodes plays a Tournament. Rank 0 gets what infer_wiring() takes.
std::vector<float> play_tournament(const TopoManager& job, std::int64_t bytes);
} // namespace topomgr::calibrate
