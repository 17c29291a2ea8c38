#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/model/inside_routes.hpp"
#include "topomgr/scoring/limit.hpp"
#include "topomgr/scoring/step.hpp"
#include "topomgr/support/sparse_index.hpp"
#include "topomgr/time_model.hpp"
#include "topomgr/traffic/phase.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace topomgr {
using ResourceId = std::int32_t;
enum class Endpoint : std::int32_t {};

/// Something that traffic can keep busy.
struct Resource {
    enum class Kind : std::uint8_t { link, injection, ejection, inside };
    Kind kind = Kind::link;
    Limit limit = Limit::link;
    /// NVLink, xGMI and the like.
    bool joins_gpus = false;
    /// Unless it is a link, its node among those of the graph.
    std::int32_t node = 0;
    /// A link's id, an adapter's number, or a hop among those of the node's layout.
    std::int32_t index = 0;
    /// Payload bytes per second, of all its cables and of one.
    double bandwidth = unlimited;
    double top_rate = unlimited;
    double latency = 0;
};

/// That `fraction` of a transfer crosses the resource, or belongs to the flow, of that index.
struct Use {
    std::int32_t index = 0;
    double fraction = 1;
};

struct Route {
    /// Only those of limited bandwidth.
    std::span<const Use> uses;
    /// Where it divides, the mean.
    double latency = 0;
    /// The part of that which is on the network's links.
    double network_latency = 0;
    /// It stays off the network.
    bool is_local = false;
    /// A core or a GPU copies the data, as no link does that for it.
    bool is_copy = false;
};

/// A place that data can start or end at.
struct Terminal {
    NodeId node;
    /// Null for a whole node, and for a rank that may be anywhere on it.
    const NodeLayout* layout = nullptr;
    Spot spot = {};
    /// The device through which it reaches the network, if the layout lists any.
    std::optional<int> nic = {};
};

/// Where a slot keeps its buffers. Throws InputError if they must be on a GPU and it has none.
Terminal terminal_of(const Allocation& allocation, int slot, Memory memory);
std::optional<int> nearest_nic(const NodeLayout& layout, Spot spot);

/// Everything between a rank's cores or GPU and another's, with the rates of a time model. Resources get
/// their ids as routes first meet them, so its size follows the traffic and not the machine. For one thread.
class ResourceGraph {
public:
    /// Both must outlive it, as must the layouts of its terminals.
    ResourceGraph(const Network& network, const TimeModel& model);

    [[nodiscard]] const Network& network() const { return network_; }
    [[nodiscard]] const TimeModel& model() const { return model_; }
    [[nodiscard]] int size() const { return static_cast<int>(resources_.size()); }
    [[nodiscard]] const Resource& operator[](ResourceId id) const { return resources_[id]; }
    /// Of a resource that is no link.
    [[nodiscard]] NodeId node_with(ResourceId id) const { return nodes_[resources_[id].node].id; }
    ResourceId link(LinkId id) {
        const ResourceId known = resource_of_link_[int(id)];
        return known >= 0 ? known : add_link(id);
    }

    /// Terminals whose routes are all the same share one.
    Endpoint endpoint(const Terminal& terminal);
    [[nodiscard]] int endpoint_count() const { return static_cast<int>(sites_.size()); }
    [[nodiscard]] const Terminal& terminal(Endpoint end) const { return sites_[int(end)].terminal; }
    [[nodiscard]] Port port(Endpoint end) const { return {terminal(end).node, sites_[int(end)].adapter}; }
    /// The same for end points that reach each other without the network: a node's, or an NVLink domain's.
    [[nodiscard]] int unit(Endpoint end) const { return sites_[int(end)].unit; }

    /// The one way from here to there, for every use that is made of it. Valid until the next call.
    Route route(Endpoint from, Endpoint to);
    /// Its parts on either side of the network. Traffic arrives by an adapter that arrival() gives.
    [[nodiscard]] Route leg_out(Endpoint from) const { return stored(sites_[int(from)].out); }
    Route leg_in(Endpoint to, int adapter);
    [[nodiscard]] int arrival(int sending_adapter, Endpoint to) const;

    /// The steps in travel order, those without a limit too. Where the route divides, one of its ways.
    std::vector<ResourceId> steps(Endpoint from, Endpoint to);
    /// With the hardware's own figures. host_of() names a node.
    [[nodiscard]] Step describe(ResourceId id, const std::function<std::string(NodeId)>& host_of) const;
    /// The NIC on a network adapter of the end point's node, if its layout lists any.
    [[nodiscard]] std::optional<int> nic_on(Endpoint end, int adapter) const;
    /// Bytes per second that the end point's node can inject, whatever its own links allow.
    [[nodiscard]] double injection_limit(Endpoint end) const;

private:
    /// The hops of one layout, numbered as ways first cross them.
    struct Inside {
        std::vector<Hop> hops;
        /// Each hop as a resource, but for its node.
        std::vector<Resource> resources;
        std::map<std::pair<Part, Part>, int> hop_between;
        std::map<std::pair<Spot, Spot>, std::vector<int>> ways_within;
        std::map<std::tuple<Spot, std::optional<int>, bool>, std::array<std::vector<int>, 2>> ways_out_and_in;
        /// The devices that carry traffic.
        std::vector<int> nics;
    };
    struct Node {
        NodeId id;
        const NodeLayout* layout = nullptr;
        Inside* inside = nullptr;
        /// By hop; -1 until it is used.
        std::vector<ResourceId> hops = {};
        /// Its lanes of injection have the ids from this on: out and in for each in turn.
        ResourceId first_lane = -1;
        int lanes = 0;
        /// Its sites are a list that starts here.
        int last_site = -1;
    };
    /// Some of `leg_uses_`.
    struct Leg {
        std::int32_t begin = 0;
        std::int32_t end = 0;
        double latency = 0;
    };
    struct Site {
        Terminal terminal;
        int node;
        int adapter;
        int unit;
        int site_before;
        Leg out = {};
        /// By its own adapter.
        Leg in = {};
    };

    ResourceId add_link(LinkId id);
    ResourceId add(const Resource& resource);
    int node_of(const Terminal& terminal);
    [[nodiscard]] int adapter_of(const Node& node, std::optional<int> nic) const;
    [[nodiscard]] int lane_count(const Node& node) const;
    std::vector<int> number(Inside& inside, const Way& way) const;
    // These call visit(resource, fraction) in travel order.
    template <class Visit>
    void follow(int node, std::span<const int> hops, const Visit& visit);
    template <class Visit>
    void follow_lanes(const Site& site, std::optional<int> nic, int adapter, bool inwards,
                      const Visit& visit);
    template <class Visit>
    void follow_way_out(const Site& site, std::optional<int> nic, bool inwards, const Visit& visit);
    template <class Visit>
    void follow_leg(Endpoint end, int adapter, bool inwards, const Visit& visit);
    template <class Visit>
    void follow_locally(const Site& from, const Site& to, const Visit& visit);
    /// Returns its part of the latency.
    double cross(ResourceId id, double fraction, std::vector<Use>& uses) const;
    [[nodiscard]] Route stored(const Leg& leg) const {
        return {{leg_uses_.data() + leg.begin, leg_uses_.data() + leg.end}, leg.latency};
    }

    const Network& network_;
    const TimeModel& model_;
    const double injection_ = model_.value("injection_bandwidth");
    const bool sits_on_routers_ = !network_.injection_links().empty();
    const bool joins_rails_ = network_.joins_rails();

    std::vector<Resource> resources_;
    SparseIndex resource_of_link_;
    std::map<const NodeLayout*, Inside> insides_;
    std::vector<Node> nodes_;
    SparseIndex node_index_;
    std::vector<Site> sites_;
    std::vector<Use> leg_uses_;
    /// What the last route, and the last leg by another adapter, refer to.
    std::vector<Use> route_uses_;
    std::vector<Use> foreign_uses_;
    std::vector<LinkShare> shares_;
};
} // namespace topomgr
