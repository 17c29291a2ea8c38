#pragma once
#include "topomgr/calibration.hpp"

#include <string>
#include <vector>

// Each is collective on MPI_COMM_WORLD, whose default error handler ends the job if a call fails.
namespace topomgr::calibrate {
std::vector<std::string> all_gather(const std::string& mine);

/// Carries out rank 0's plan, one pair at a time, and gives every rank the result.
std::vector<PingPong> measure(std::vector<PingPong> plan);
} // namespace topomgr::calibrate
