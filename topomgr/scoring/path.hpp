#pragma once
#include "topomgr/export.hpp"
#include "topomgr/topo_manager.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
struct Step {
    /// "core" (between a core and its die), "die" (between dies), "nic" (the step next to the network
    /// interface), "injection" (between that and its router) or "link" (one hop of the network). Around
    /// devices also "host-bridge" (between that and its die), "pcie", "nvlink", "xgmi", "xelink", "card"
    /// (between two parts of one card) and "smpt" (a Xeon Phi's address translation).
    std::string kind;
    std::string from;
    std::string to;
    std::string axis;
    std::string medium;
    /// Bytes per second; 0 where no limit is known.
    double bandwidth = 0;
    /// Seconds; 0 where none is known.
    double latency = 0;
    /// The step rests on an assumption about the node.
    bool assumed = false;
};

/// The SCIF node numbers at the ends of a path: the host is 0, and card micN is N + 1.
struct ScifNodes {
    int from = 0;
    int to = 0;
};

struct TOPOMGR_API Path {
    std::vector<Step> steps;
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

TOPOMGR_API Path path_between_ranks(const TopoManager& job, int from, int to);
/// Each end is a rank's number, or the name of any node of the machine. A node's path starts at its network
/// interface. A bare number is a rank; write "host:412" for the node of that name.
/// A device or CPU is "HOST/gpu0", "HOST/mlx5_0", "HOST/0000:04:00.0" or "HOST/cpu3", where "HOST/" may be
/// left out for the job's first node. "3/gpu" is rank 3's first GPU, and "3/nic" its NIC.
TOPOMGR_API Path path_between(const TopoManager& job, std::string_view from, std::string_view to);

/// How two of a layout's devices are joined, as `nvidia-smi topo -m` says it: "X" (the same device), "NV2"
/// (two bonded NVLinks), "PIX", "PXB", "PHB", "NODE" or "SYS"; and beyond that tool "XGMI", "XE" (Xe Link)
/// and "CARD" (parts of one card).
TOPOMGR_API std::string connection_name(const NodeLayout& layout, int a, int b);
} // namespace topomgr
