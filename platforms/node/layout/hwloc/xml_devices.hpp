#pragma once
#include "platforms/node/layout/hwloc/xml_document.hpp"
#include "topomgr/node_layout.hpp"

#include <map>
#include <span>

namespace topomgr {
/// An object that devices hang on.
struct Attachment {
    pugi::xml_node object;
    /// The cores inside it are first_core to end_core - 1.
    int first_core = 0;
    int end_core = 0;
    /// The memory on it or above it.
    std::optional<int> numa;
};

/// Adds bridges, devices and their links to a layout that has its cores.
void read_hwloc_devices(const HwlocDocument& document, std::span<const Attachment> attachments,
                        const std::map<std::int64_t, int>& package_of_object, NodeLayout& layout);
} // namespace topomgr
