#pragma once
#include "topomgr/report/flows.hpp"
#include "topomgr/report/route_book.hpp"

namespace topomgr::report {
/// What the traffic does under one placement.
class Placement {
public:
    /// The arguments must outlive it.
    Placement(const Pattern& traffic, const Mapping& mapping, const TimeModel& model, Catalog& catalog);
    Placement(const Placement&) = delete;
    Placement& operator=(const Placement&) = delete;

    /// Times each phase, and gives its load on every resource. Call it once, before the others.
    Json describe_phases(Packet& packet);
    [[nodiscard]] std::size_t flow_count() const { return flows_.flows().size(); }
    /// The flows with their routes. If there are more than `most`, those on the busiest resources.
    Json describe_flows(std::size_t most, RouteBook& book, Packet& packet);

private:
    Json describe_loads(const Timeline& timeline, double repeats, Packet& packet);
    Json describe_key(std::optional<ResourceId> id);
    void rank_flows();

    const Pattern& traffic_;
    PlacedTasks tasks_;
    ResourceKeys keys_;
    FlowList flows_{tasks_};
    /// By resource: the most that it is busy in any phase, as a part of the time of that phase's busiest.
    std::vector<float> heat_;
    /// The resources from the hottest down, and for each flow the first place among those that it uses.
    std::vector<ResourceId> hottest_;
    std::vector<std::int32_t> place_of_flow_;
};
} // namespace topomgr::report
