#pragma once
#include "topomgr/export.hpp"
#include "topomgr/node_layout.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace topomgr {
/// What one slot runs on.
struct Binding {
    /// Indices into NodeLayout::cores, ascending and never empty. The first decides the slot's die.
    std::vector<int> cores;
    /// The operating system's CPU numbers, ascending.
    std::vector<int> cpus;
    /// Indices into NodeLayout::devices of its accelerators, ascending.
    std::vector<int> gpus{};
    /// Likewise its NIC; empty if the layout lists none.
    std::optional<int> nic{};
    /// How many threads it should run; 0 for one on each core.
    int threads = 0;
};

/// A node's layout and the binding of each of its slots, in slot order. Alike nodes share one.
struct TOPOMGR_API BoundNode {
    std::shared_ptr<const NodeLayout> layout;
    std::vector<Binding> bindings;

    /// False for a slot that may run anywhere on a node of several cores, and so is on no die or core.
    [[nodiscard]] bool is_bound(int place) const {
        return layout->cores.size() == 1 || bindings[place].cores.size() < layout->cores.size();
    }
    [[nodiscard]] int die_of(int place) const { return layout->cores[bindings[place].cores.front()].die; }
    /// Links among dies between a slot's cores and the NIC that it uses.
    [[nodiscard]] int nic_hops(int place) const;
};

/// What a process must do to take its slot. Working it out changes nothing.
struct RankSetup {
    /// The operating system's numbers, ascending.
    std::vector<int> cpus;
    /// Likewise; empty on a node with only one.
    std::vector<int> numa_nodes;
    /// The device, NIC and OpenMP variables. One without a value is to be removed.
    std::map<std::string, std::optional<std::string>> variables;
};
} // namespace topomgr
