#pragma once
#include "topomgr/job.hpp"
#include "topomgr/pattern.hpp"

namespace topomgr::cli {
/// A job's traffic, on its nodes.
struct Workload {
    Pattern traffic;
    Allocation allocation;
    TimeModel model;
    Mapping current;
    /// Whether `current` comes from --mapping. Otherwise it is the launcher's order.
    bool is_placed;
};

Workload make_workload(const JobOptions& job, Pattern traffic, const Allocation& allocation);
/// On the nodes that the options describe.
Workload make_workload(const JobOptions& job, Pattern traffic);
/// The job's ranks, sending nothing.
Workload make_silent_workload(const JobOptions& job);
} // namespace topomgr::cli
