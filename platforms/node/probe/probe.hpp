#pragma once
#include "topomgr/export.hpp"

#include <optional>
#include <string>
#include <vector>

namespace topomgr {
struct ProbeOptions {
    /// The position in CUDA's list or, if that is empty, in OpenCL's, which has CPUs last.
    int device = 0;
    /// Round trips of each kind from each NUMA node; fewer are made if time runs short.
    int samples = 2000;
    /// Seconds that a kernel may stay resident, and that the host waits for it.
    double time_limit = 2;
};

/// Seconds.
struct RoundTrips {
    int samples = 0;
    double median = 0;
    double percentile_99 = 0;
};

struct ProbeRow {
    /// Where the host's thread ran.
    int numa = 0;
    int cpu = 0;
    /// Launching an empty kernel and waiting for it.
    RoundTrips launch;
    /// Raising a flag and seeing the resident kernel's answer; no samples if the device cannot do that.
    RoundTrips flag;
};

struct TOPOMGR_API ProbeResult {
    std::string runtime;
    std::string model;
    /// Device::id and Device::numa, if the runtime says where the device is.
    std::string id;
    std::optional<int> numa;
    /// Whether a display watchdog ends long kernels; empty if the runtime does not say.
    std::optional<bool> watchdog;
    /// Why no flag was measured; empty if one was.
    std::string no_flag_because;
    std::vector<ProbeRow> rows;

    /// The row with the quickest flag, or without flags the quickest launch.
    [[nodiscard]] const ProbeRow& best_row() const;
    /// The longest kernel, in seconds, for which a flag saves a tenth of each step and so earns its core.
    /// Empty if it never does, or a watchdog would end the resident kernel.
    [[nodiscard]] std::optional<double> poll_up_to() const;
};

/// Measures on this node. Throws Error when the kernel does not answer within the time limit.
TOPOMGR_API ProbeResult probe_device(const ProbeOptions& options = {});
} // namespace topomgr
