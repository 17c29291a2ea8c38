#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// What is inside the job's nodes, and which of it ranks use. An empty field is not given.
/// The fields hold the text of the command-line options of the same names.
struct NodeOptions {
    std::string node_layout;
    std::string allowed_only;
    std::string nic_die;

    std::string binding;
    std::string ranks_per_die;
    std::string cpu_list;
    std::string cores_per_rank;
    std::string threads_per_rank;
    std::string threads_per_core;
    std::string reserve_cores;
    std::string reserve_cpus;
    std::string performance_cores;
    std::string share_cores;

    std::string gpus_per_rank;
    std::string ranks_per_gpu;
    std::string nics;
    std::string nic_policy;
    /// The options that have no field, by their names on the command line.
    std::map<std::string, std::string> others{};
};

/// Cores, GPUs and a NIC for each of a node's slots. The options that choose the layout play no part.
TOPOMGR_API BoundNode bind_slots(std::shared_ptr<const NodeLayout> layout, int slots,
                                 const NodeOptions& options);

/// Discovers this node anew, without starting any GPU runtime. `allowed_only` leaves out what the process's
/// control group excludes; its own affinity plays no part, so a node's ranks agree.
TOPOMGR_API std::shared_ptr<const NodeLayout> local_node_layout(bool allowed_only);

/// Versioned text that is equal for equal layouts.
TOPOMGR_API std::string serialize(const NodeLayout& layout);
/// Throws InputError for anything that serialize() cannot have written.
TOPOMGR_API NodeLayout deserialize_node_layout(std::string_view text);
} // namespace topomgr
