#pragma once
#include "topomgr/export.hpp"
#include "topomgr/scoring/software.hpp"
#include "topomgr/topo_manager.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
struct PathEnd;

/// The SCIF node numbers at the ends of a path: the host is 0, and card micN is N + 1.
struct ScifNodes {
    int from = 0;
    int to = 0;
};

struct MessageTime {
    /// overhead + latency + transfer.
    double seconds = 0;
    /// Software's part.
    double overhead = 0;
    double latency = 0;
    /// The size over `bandwidth`.
    double transfer = 0;
    /// Payload bytes per second through the narrowest place; infinite if nothing limits it.
    double bandwidth = 0;
};

struct TOPOMGR_API Path {
    std::vector<Step> steps;
    /// For each step, its id in the graph that it was traced in. A core's step has none.
    std::vector<std::optional<ResourceId>> resources;
    /// The index of the narrowest step; -1 if something else limits a message, or nothing.
    int limiting_step = -1;
    MessageTime time;
    /// Network links.
    int hops = 0;
    /// Links among dies, at both ends. When an end is a device, also the links around devices.
    int inside_hops = 0;
    /// Between two devices of a node, their entry in connection_name()'s terms ("NV2", "PIX"); else empty.
    std::string connection;
    /// Within a node, when an end is a Xeon Phi card.
    std::optional<ScifNodes> scif;

    /// Bytes per second of the narrowest step with a known limit; 0 if there is none.
    [[nodiscard]] double bottleneck() const;
    /// The 16 GiB entries of the sending card's SMPT, of which it has 32, that a transfer needs when it
    /// starts on an entry's boundary. Elsewhere it may need one more. 0 unless the sender is a Xeon Phi.
    [[nodiscard]] std::int64_t smpt_entries(std::int64_t bytes) const;
};

/// A path without its time and its limiting step.
Path trace_steps(ResourceGraph& graph, const PathEnd& from, const PathEnd& to);

/// Single messages on a job's machine, while it is otherwise idle. For one thread.
class TOPOMGR_API Paths {
public:
    /// Both must outlive it.
    Paths(const TopoManager& job, const TimeModel& model);

    /// A rank's buffers are on its GPU, if it has one and `memory` allows.
    Path between(int from, int to, std::int64_t bytes, Memory memory = Memory::gpu_if_any);
    /// The same without the steps.
    MessageTime time(int from, int to, std::int64_t bytes, Memory memory = Memory::gpu_if_any);
    /// Each end is a rank's number, or the name of any node of the machine. A node's path starts at its
    /// network interface. A bare number is a rank; write "host:412" for the node of that name. A device or
    /// CPU is "HOST/gpu0", "HOST/mlx5_0", "HOST/0000:04:00.0" or "HOST/cpu3", where "HOST/" may be left out
    /// for the job's first node. "3/gpu" is rank 3's first GPU, "3/cpu" its cores and "3/nic" its NIC.
    Path between(std::string_view from, std::string_view to, std::int64_t bytes);

private:
    TOPOMGR_LOCAL Path trace(const PathEnd& from, const PathEnd& to, std::int64_t bytes);
    TOPOMGR_LOCAL MessageTime time(Endpoint from, Endpoint to, std::int64_t bytes);
    [[nodiscard]] TOPOMGR_LOCAL const Software& software_between(Endpoint from, Endpoint to) const;

    const TopoManager& job_;
    ResourceGraph graph_;
    Software host_;
    Software gpu_;
};

/// How two of a layout's devices are joined, as `nvidia-smi topo -m` says it: "X" (the same device), "NV2"
/// (two bonded NVLinks), "PIX", "PXB", "PHB", "NODE" or "SYS"; and beyond that tool "XGMI", "XE" (Xe Link)
/// and "CARD" (parts of one card).
TOPOMGR_API std::string connection_name(const NodeLayout& layout, int a, int b);
} // namespace topomgr
