#pragma once
#include "topomgr/export.hpp"
#include "topomgr/node_layout.hpp"

#include <memory>
#include <vector>

namespace topomgr {
/// What one slot runs on.
struct Binding {
    /// Indices into NodeLayout::cores, ascending and never empty. The first decides the slot's die.
    std::vector<int> cores;
    /// The operating system's CPU numbers, ascending.
    std::vector<int> cpus;
};

/// A node's layout and the binding of each of its slots, in slot order. Alike nodes share one.
struct BoundNode {
    std::shared_ptr<const NodeLayout> layout;
    std::vector<Binding> bindings;

    [[nodiscard]] int die_of(int place) const { return layout->cores[bindings[place].cores.front()].die; }
};
} // namespace topomgr
