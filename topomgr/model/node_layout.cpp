#include "topomgr/node_layout.hpp"

#include "topomgr/support/fail.hpp"

#include <algorithm>

namespace topomgr {
int NodeLayout::cpu_count() const {
    int count = 0;
    for (const Core& core : cores) {
        count += static_cast<int>(core.cpus.size());
    }
    return count;
}

std::vector<int> NodeLayout::die_route(int from, int to) const {
    std::vector<int> next(dies.size(), -1);
    std::vector<int> queue{to};
    next.at(to) = to;
    for (std::size_t head = 0; head < queue.size() && next.at(from) < 0; ++head) {
        const int die = queue[head];
        for (const DieLink& link : die_links) {
            const int other = link.a == die ? link.b : link.a;
            if ((link.a == die || link.b == die) && next.at(other) < 0) {
                next[other] = die;
                queue.push_back(other);
            }
        }
    }
    if (next.at(from) < 0) {
        fail("node layout {} has no links from die {} to die {}", quoted(name), from, to);
    }
    std::vector<int> route{from};
    while (route.back() != to) {
        route.push_back(next[route.back()]);
    }
    return route;
}

int NodeLayout::die_hops(int from, int to) const {
    return static_cast<int>(die_route(from, to).size()) - 1;
}

int NodeLayout::nic_hops(int die) const {
    int hops = nic_die ? die_hops(die, *nic_die) : 0;
    for (int device = 0; device < std::ssize(devices); ++device) {
        if (devices[device].carries_traffic) {
            hops = std::min(hops, die_hops(die, die_of_device(device, die)));
        }
    }
    return hops;
}

int NodeLayout::die_of_device(int device, int die) const {
    const std::vector<int>& near = devices.at(device).dies;
    const auto nearer = [&](int a, int b) { return die_hops(die, a) < die_hops(die, b); };
    return near.empty() ? die : *std::min_element(near.begin(), near.end(), nearer);
}

std::optional<int> NodeLayout::find_device(std::string_view text) const {
    const auto address = PciAddress::parse(text);
    for (int index = 0; index < std::ssize(devices) && !text.empty(); ++index) {
        const Device& device = devices[index];
        if (device.id == text || device.name == text || device.uuid == text ||
            (address && device.pci == address) ||
            std::count(device.os_names.begin(), device.os_names.end(), text) > 0) {
            return index;
        }
    }
    return std::nullopt;
}
} // namespace topomgr
