#pragma once
#include "topomgr/node_layout.hpp"

#include <optional>
#include <string>
#include <string_view>

/// What every source of devices does with those that it finds.
namespace topomgr {
/// Places a device next to the cores first_core to end_core - 1, or, without any, at `numa`. Being next to
/// all of several NUMA nodes is how firmware says that it does not know.
void locate(Device& device, const NodeLayout& layout, int first_core, int end_core, std::optional<int> numa);

/// See Device::id.
std::string stable_id(const Device& device);

/// Adds a link, or widens the one that already leads to the same place.
void bond(Device& device, const DeviceLink& link);

/// The N of the device's name "<family>N", such as "cuda2".
std::optional<int> os_number(const Device& device, std::string_view family);

/// Sorts the devices, names them and groups them into cards.
void name_devices(NodeLayout& layout);

/// Adds to the assumptions each named accelerator whose NUMA node is not known.
void note_unknown_places(NodeLayout& layout);
} // namespace topomgr
