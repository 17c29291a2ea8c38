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

/// "mlx5_0:1" for a named NIC that has a port for RDMA; else empty.
std::string verbs_port(const Device& nic);

/// Sorts the devices, names them and groups them into cards.
void name_devices(NodeLayout& layout);

/// Decides which NICs carry traffic: those in the comma list `wanted`, or else the fastest kind. `die` moves
/// them, or the interface of a layout that lists none, to that die.
void choose_nics(NodeLayout& layout, std::string_view wanted, std::optional<int> die);
} // namespace topomgr
