#pragma once
#include "topomgr/scoring/fair_share.hpp"
#include "topomgr/scoring/node_ways.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/support/buckets.hpp"
#include "topomgr/timing.hpp"

#include <array>
#include <map>

namespace topomgr {
/// One phase's messages as flows over the machine. Tasks on one die with one NIC form a *site*, and the
/// messages between two sites, which all take the same way, form one flow with their joint weight.
class Exchange {
public:
    /// The arguments must outlive it.
    Exchange(const TaskGraph& graph, const Allocation& allocation, const Mapping& mapping,
             const TimeModel& model);

    [[nodiscard]] double seconds() const { return sharing_.finish_time(); }
    [[nodiscard]] std::optional<Bottleneck> bottleneck();

private:
    enum class Kind { link, inside, injection, ejection };
    /// A resource. The index is a link's id, or one into the steps of the node's ways.
    struct Place {
        Kind kind;
        int node;
        int index;
        auto operator<=>(const Place&) const = default;
    };
    /// A stretch of a route.
    struct Leg {
        std::vector<Use> uses;
        double latency = 0;
    };
    struct Site {
        int node;
        /// Null without a layout.
        NodeWays* ways;
        /// Its number there.
        int index;
        /// To the network, and from it.
        std::array<Leg, 2> legs = {};
    };
    /// What one site sends to another.
    struct Bundle {
        std::int64_t bytes = 0;
        std::int64_t largest = 0;
    };

    std::vector<std::int32_t> find_sites(const Mapping& mapping);
    void add_legs(Site& site);
    void cross(const Place& place, double bandwidth, double latency, Leg& leg);
    void cross_node(const Site& site, int from, int to, Leg& leg);
    int link_resource(LinkId id);
    /// Leaves the route in route_.
    Flow trace(int from, int to, const Bundle& bundle);
    template <class Visit>
    void for_each_bundle(Visit visit);
    [[nodiscard]] Step describe(int resource) const;

    const TaskGraph& graph_;
    const Allocation& allocation_;
    const TimeModel& model_;
    const double overhead_ = model_.value("overhead");
    const double local_overhead_ = model_.value("local_overhead");
    const double local_bandwidth_ = model_.value("local_bandwidth");
    const double injection_bandwidth_ = model_.value("injection_bandwidth");
    const double distance_bias_ = model_.value("distance_bias");

    std::map<const BoundNode*, NodeWays> ways_;
    std::vector<Site> sites_;
    std::vector<std::int32_t> site_of_task_;
    Buckets tasks_at_;
    FairShare sharing_;
    /// By resource.
    std::vector<Place> places_;
    std::vector<double> latencies_;
    std::vector<std::int32_t> resource_of_link_;
    std::map<Place, int> resource_of_place_;
    Leg route_;
    std::vector<LinkBytes> shares_;
};
} // namespace topomgr
