#pragma once
#include "topomgr/node_layout.hpp"

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Ways and distances among the dies and devices of one node.
namespace topomgr {
/// Nearest first.
enum class Reach { same, card, direct, one_switch, switches, host_bridge, numa_node, system };

struct Connection {
    Reach reach = Reach::system;
    /// The narrower of the links that are used, when the reach is direct.
    const DeviceLink* link = nullptr;
};

Connection connection_between(const NodeLayout& layout, int a, int b);

/// Hops between two dies, with a surcharge for leaving the package.
int die_distance(const NodeLayout& layout, int a, int b);
/// The relative cost of a byte between two devices: 0 for the same one, below 40 off PCIe, 50 and more on it.
int device_distance(const NodeLayout& layout, int a, int b);

/// Something in a node that a link ends at.
struct Part {
    /// `nic` stands for a network interface that the layout does not list.
    enum class Type { die, device, bridge, gpu_switch, nic };
    Type type = Type::die;
    int index = 0;

    friend auto operator<=>(const Part&, const Part&) = default;
};

/// For display only: "die0", "mlx5_1".
std::string name_of(const NodeLayout& layout, Part part);

/// One direction of a link inside a node. Its texts are as in Step, and last as long as the layout.
struct Hop {
    std::string_view kind;
    Part from;
    Part to;
    std::string_view medium = {};
    /// 0 where no limit is known.
    double bandwidth = 0;
    bool assumed = false;
};
using Way = std::vector<Hop>;

/// Where data lies in a node: on a device, or else in the memory of a die.
struct Spot {
    std::optional<int> device = {};
    int die = 0;

    friend auto operator<=>(const Spot&, const Spot&) = default;
};

Way way_between(const NodeLayout& layout, Spot from, Spot to);
/// To a listed NIC, or else to the node's only one. A GPU that `borrows` another's NIC goes by that GPU, if
/// they are linked.
Way way_to_network(const NodeLayout& layout, Spot from, std::optional<int> nic, bool borrows);
/// Empty unless the device has a link to NVLink switches.
Way way_to_gpu_switch(const NodeLayout& layout, int device);
/// The same way, walked from its other end.
Way reversed(Way way);
} // namespace topomgr
