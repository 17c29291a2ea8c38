#pragma once
#include "platforms/networks/fabric/link_ids.hpp"
#include "platforms/networks/fabric/switch_graph.hpp"

namespace topomgr {
/// The routes of a wiring, which must outlive it. They never pass through a host, and join the nearest
/// adapters that their ports allow. They follow the forwarding tables if there are any, and are otherwise
/// shortest ones, picked by the destination.
class Routing {
public:
    explicit Routing(const Wiring& wiring);

    [[nodiscard]] const SwitchGraph& graph() const { return graph_; }
    [[nodiscard]] const LinkIds& ids() const { return ids_; }
    [[nodiscard]] bool follows_tables() const { return !link_at_port_.empty(); }
    /// Between two hosts on one switch.
    [[nodiscard]] int host_hops() const { return wiring_.counts_host_links ? 2 : 0; }

    // As in Network.
    [[nodiscard]] int hops(NodeId from, NodeId to) const;
    void append_route(Port from, Port to, std::vector<LinkId>& links) const;
    void append_shares(Port from, Port to, std::vector<LinkShare>& shares) const;
    void append_all_pairs(std::span<const PortRanks> senders, std::span<const PortRanks> receivers,
                          std::vector<LinkShare>& shares) const;

private:
    /// The sender's adapter and the receiver's.
    struct Rail {
        int out;
        int in;
    };

    void index_ports();
    [[noreturn]] void refuse_route(NodeId from, NodeId to, const std::string& cause) const;
    [[nodiscard]] int switch_distance(NodeId from, NodeId to) const;
    [[nodiscard]] std::span<const Rail> nearest_rails(Port from, Port to) const;
    [[nodiscard]] std::span<const SwitchGraph::Arc> arcs_towards(const SwitchGraph::DistanceTo& distance,
                                                                 int at) const;
    template <class Visit>
    void follow(Rail rail, Visit visit) const;
    template <class Visit>
    void follow_tables(Rail rail, Visit& visit) const;
    void spread(Rail rail, double share, std::vector<LinkShare>& shares) const;

    const Wiring& wiring_;
    SwitchGraph graph_;
    LinkIds ids_;
    /// By switch and port, or -1. Empty without forwarding tables.
    std::vector<std::vector<int>> link_at_port_;
};
} // namespace topomgr
