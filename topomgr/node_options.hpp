#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/option.hpp"

#include <span>
#include <string>

namespace topomgr {
/// What is inside the job's nodes, and which of it ranks use. An empty field is not given.
struct NodeOptions {
    std::string node_layout;
};

TOPOMGR_API std::span<const Option<NodeOptions>> node_option_table();

/// The allocation with a layout and bindings for each node; unchanged if no layout is given.
TOPOMGR_API Allocation with_node_layouts(const Allocation& allocation, const NodeOptions& options);
} // namespace topomgr
