#include "topomgr/node_layout.hpp"

#include "topomgr/detail/fail.hpp"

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
    return nic_die ? die_hops(die, *nic_die) : 0;
}
} // namespace topomgr
