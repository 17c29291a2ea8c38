#pragma once
#include "platforms/networks/fabric/wiring.hpp"

#include <span>

namespace topomgr {
/// Numbers a wiring's adapters, host by host, and its links. Cable c is link 2c from its first switch and
/// link 2c + 1 back. After those come the adapters' links: up, then down.
class LinkIds {
public:
    explicit LinkIds(const Wiring& wiring)
        : wiring_(wiring), cables_(static_cast<int>(wiring.cables.size())) {
        for (int node = 0; node < std::ssize(wiring.hosts); ++node) {
            for (const Wiring::Adapter& each : wiring.hosts[node].adapters) {
                host_of_.push_back(NodeId{node});
                switch_of_.push_back(each.at_switch);
            }
            first_adapter_.push_back(adapter_count());
        }
    }

    [[nodiscard]] int adapter_count() const { return static_cast<int>(host_of_.size()); }
    [[nodiscard]] int first_adapter(NodeId node) const { return first_adapter_[int(node)]; }
    /// One for each of the node's adapters.
    [[nodiscard]] std::span<const int> switches_of(NodeId node) const {
        return {switch_of_.data() + first_adapter(node), switch_of_.data() + first_adapter_[int(node) + 1]};
    }
    [[nodiscard]] NodeId host_of(int adapter) const { return host_of_[adapter]; }
    [[nodiscard]] int switch_of(int adapter) const { return switch_of_[adapter]; }
    [[nodiscard]] const Wiring::Adapter& adapter(int id) const {
        return wiring_.hosts[int(host_of(id))].adapters[id - first_adapter(host_of(id))];
    }

    [[nodiscard]] LinkId uplink(int adapter) const { return LinkId{2 * (cables_ + adapter)}; }
    [[nodiscard]] LinkId downlink(int adapter) const { return LinkId{int(uplink(adapter)) + 1}; }
    [[nodiscard]] bool joins_switches(LinkId id) const { return id < uplink(0); }
    [[nodiscard]] static bool runs_back(LinkId id) { return int(id) % 2 == 1; }
    /// For a link that joins switches.
    [[nodiscard]] const Wiring::Cable& cable_of(LinkId id) const { return wiring_.cables[int(id) / 2]; }
    /// For any other link.
    [[nodiscard]] int adapter_of(LinkId id) const { return int(id) / 2 - cables_; }

private:
    const Wiring& wiring_;
    int cables_;
    std::vector<int> first_adapter_{0};
    std::vector<NodeId> host_of_;
    std::vector<int> switch_of_;
};
} // namespace topomgr
