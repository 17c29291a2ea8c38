#pragma once
#include "topomgr/node_layout.hpp"
#include "topomgr/scoring/path.hpp"

#include <string>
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

/// Lists steps, and names their ends "HOST/part".
class InsideRoutes {
public:
    InsideRoutes(const NodeLayout& layout, std::string host) : layout_(&layout), host_(std::move(host)) {}

    [[nodiscard]] std::string die_name(int die) const;
    [[nodiscard]] std::string device_name(int device) const;

    [[nodiscard]] std::vector<Step> between_dies(int from, int to) const;
    [[nodiscard]] std::vector<Step> device_to_die(int device, int die) const;
    [[nodiscard]] std::vector<Step> between_devices(int from, int to) const;

private:
    /// Up the PCIe tree, as far as the bridge `top` or else as far as `die`, which is next to the device.
    [[nodiscard]] std::vector<Step> climb(int device, std::optional<int> top, int die) const;

    const NodeLayout* layout_;
    std::string host_;
};

Step make_step(std::string kind, std::string from, std::string to, std::string medium = "",
               double bandwidth = 0);
void append(std::vector<Step> more, std::vector<Step>& steps);
/// The same way, walked from its other end.
std::vector<Step> reversed(std::vector<Step> steps);
} // namespace topomgr
