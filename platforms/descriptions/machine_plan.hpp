#pragma once
#include "platforms/networks/base/node_listing.hpp"
#include "platforms/networks/fabric/wiring.hpp"

#include <map>
#include <variant>

namespace topomgr {
/// Nothing is known but the job's hosts, which are taken to share one switch.
struct FlatNetwork {};

using NetworkPlan = std::variant<FlatNetwork, NodeListing, Wiring>;

/// The inside of a saved job's nodes.
struct SavedNodes {
    struct Layout {
        /// A host list; empty for every host.
        std::string hosts;
        /// As serialize() writes it.
        std::string text;
    };
    std::vector<Layout> layouts;
    /// Those that choose cores, GPUs and NICs.
    std::map<std::string, std::string> options;
};

/// What any reader or discovery finds, before it becomes a Network. It is also what a saved machine holds.
struct MachinePlan {
    NetworkPlan network;
    /// The job that was saved with the machine, one host per slot; usually empty.
    std::vector<std::string> job_hosts = {};
    /// The time model that was saved with it, as JSON; usually empty.
    std::string saved_model = {};
    SavedNodes saved_nodes = {};
    /// It describes a kind of machine and no job, and its parameters are only defaults.
    bool is_preset = false;
};
} // namespace topomgr
