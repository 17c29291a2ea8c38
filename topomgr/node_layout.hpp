#pragma once
#include "topomgr/device.hpp"
#include "topomgr/export.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// Cores that share a package, a piece of silicon and their nearest memory. Memory without cores of its own
/// is no die. A die whose cores the job may not use stays, as traffic still crosses it.
struct Die {
    /// Counts the hardware's packages from 0.
    int package = 0;
    /// The operating system's number of the nearest NUMA node.
    int numa = 0;
};

struct Core {
    /// Index into NodeLayout::dies.
    int die = 0;
    /// The operating system's numbers of its hardware threads, ascending.
    std::vector<int> cpus;
    /// One of the slower kind, on a processor that has two.
    bool efficiency = false;
    /// Shared by the cores of one L3 cache; 0 for all where none is known.
    int cache = 0;
};

/// Joins two dies, both ways.
struct DieLink {
    int a = 0;
    int b = 0;
    /// Bytes per second each way; 0 if unknown.
    double bandwidth = 0;
};

/// The inside of a node, as plain data. Alike nodes share one, as a pointer to const.
struct TOPOMGR_API NodeLayout {
    /// Where it came from: a preset's name, a file, "local".
    std::string name;
    int packages = 0;
    /// The operating system's numbers, including nodes that are only memory.
    std::vector<int> numa_nodes;
    std::vector<Die> dies;
    /// In hwloc's logical order, which is how rankfiles number them.
    std::vector<Core> cores;
    /// They connect all dies.
    std::vector<DieLink> die_links;
    /// What joins the dies: "hypertransport", or "interconnect" when not known.
    std::string link_medium = "interconnect";
    /// The die of the first network interface. Empty when its place is unknown; it then counts as equally
    /// near every die.
    std::optional<int> nic_die;
    /// Bytes per second between that die and the interface; 0 if unknown.
    double nic_bandwidth = 0;
    /// Whether hops to the network interface rest on anything in `assumptions`.
    bool nic_hops_assumed = false;
    /// What is taken for granted without being known, one sentence each.
    std::vector<std::string> assumptions;
    /// GPUs, then coprocessors, then NICs, each in the order of their PCI addresses.
    std::vector<Device> devices;
    std::vector<Bridge> bridges;

    [[nodiscard]] int cpu_count() const;
    /// The dies on a shortest way, both ends included.
    [[nodiscard]] std::vector<int> die_route(int from, int to) const;
    [[nodiscard]] int die_hops(int from, int to) const;
    /// Links among dies that traffic from this die crosses to reach the nearest network interface.
    [[nodiscard]] int nic_hops(int die) const;
    /// Of the dies next to a device, the nearest to `die`; `die` itself if the device's place is unknown.
    [[nodiscard]] int die_of_device(int device, int die) const;
    /// The index of the device with this id, name, driver's name, UUID or PCI address.
    [[nodiscard]] std::optional<int> find_device(std::string_view text) const;
};
} // namespace topomgr
