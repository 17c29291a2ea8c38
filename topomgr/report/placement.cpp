#include "topomgr/report/placement.hpp"

#include "topomgr/report/spread.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr::report {
namespace {
/// Above that of any resource which is not a phase's bottleneck.
constexpr float bottlenecks_heat = 2;

Json describe_keys(const std::vector<ResourceKey>& keys, Packet& packet) {
    return {{"host", packet.column(keys, &ResourceKey::host)},
            {"index", packet.column(keys, &ResourceKey::index)}};
}

bool comes_first(ResourceKey a, ResourceKey b) {
    return std::pair(a.host, a.index) < std::pair(b.host, b.index);
}

/// Only the sets that the flows name, which get new numbers.
Json describe_parties(const std::vector<Flow>& flows, const FlowList& list, int ranks, Packet& packet) {
    Numbering<int> sets;
    const auto number = [&](int party) { return party < ranks ? party : ranks + sets[party - ranks]; };
    Json result;
    result["from"] = packet.column(flows, [&](const Flow& flow) { return number(flow.from); });
    result["to"] = packet.column(flows, [&](const Flow& flow) { return number(flow.to); });
    std::vector<std::int32_t> members;
    std::vector<std::int64_t> starts{0};
    for (const int set : sets.values()) {
        members.insert(members.end(), list.sets()[set].begin(), list.sets()[set].end());
        starts.push_back(std::ssize(members));
    }
    result["sets"] = {{"members", packet.column(members)}, {"starts", packet.column(starts)}};
    return result;
}
} // namespace

Placement::Placement(const Pattern& traffic, const Mapping& mapping, const TimeModel& model, Catalog& catalog)
    : traffic_(traffic), tasks_(traffic.task_count(), catalog.seating.allocation, mapping, model),
      keys_(catalog, tasks_.graph) {}

Json Placement::describe_key(std::optional<ResourceId> id) {
    return id ? Json{{"host", keys_[*id].host}, {"index", keys_[*id].index}} : Json();
}

Json Placement::describe_loads(const Timeline& timeline, double repeats, Packet& packet) {
    std::vector<ResourceId> loaded;
    const double busiest = timeline.busy.empty() ? 0 : std::ranges::max(timeline.busy);
    heat_.resize(tasks_.graph.size());
    for (ResourceId id = 0; id < std::ssize(timeline.busy); ++id) {
        if (timeline.busy[id] > 0) {
            loaded.push_back(id);
            heat_[id] = std::max(heat_[id], static_cast<float>(timeline.busy[id] / busiest));
        }
    }
    std::vector<ResourceKey> keys(loaded.size());
    std::ranges::transform(loaded, keys.begin(), [&](ResourceId id) { return keys_[id]; });
    std::ranges::sort(keys, comes_first);
    std::ranges::sort(loaded, comes_first, [&](ResourceId id) { return keys_[id]; });

    const auto bytes_on = [&](ResourceId id) {
        return std::max<std::int64_t>(whole(repeats * timeline.loads[id]), 1);
    };
    // Few resources differ in their seconds for a byte, so these pack better than their times.
    Numbering<float> paces;
    Json loads = describe_keys(keys, packet);
    loads["bytes"] = packet.column(loaded, bytes_on);
    loads["pace"] = packet.column(loaded, [&](ResourceId id) {
        return paces[static_cast<float>(timeline.busy[id] / timeline.loads[id])];
    });
    loads["paces"] = paces.values();
    return loads;
}

Json Placement::describe_phases(Packet& packet) {
    const Spread spread(keys_.catalog.seating, tasks_.mapping);
    Json result{{"seats", packet.column(spread.seat_of_rank())}, {"phases", Json::array()}};
    for (const Phase& phase : traffic_.phases()) {
        const Timeline timeline = time_phase(tasks_, phase, true);
        const auto repeats = static_cast<double>(phase.repeats);
        flows_.add(static_cast<int>(result["phases"].size()), timeline, repeats);
        TimeSpent spent = {};
        spent.add(timeline.spent, repeats);
        Json& entry =
            result["phases"].emplace_back(Json{{"seconds", spent.seconds()},
                                               {"spent", std::vector(spent.begin(), spent.end())},
                                               {"limitedBy", limit_names[int(spent.largest_part())]},
                                               {"loads", describe_loads(timeline, repeats, packet)},
                                               {"spread", spread.describe(timeline, repeats, packet)},
                                               {"longestExchange", 0}});
        const auto seconds_of = [&](const Timeline::Entry& each) {
            return each.repeats * repeats * each.seconds;
        };
        const auto longest = std::ranges::max_element(timeline.entries, {}, seconds_of);
        if (longest != timeline.entries.end()) {
            entry["longestExchange"] = seconds_of(*longest);
            entry["bottleneck"] = describe_key(longest->bottleneck);
            if (const std::optional<ResourceId> id = longest->bottleneck) {
                heat_[*id] = bottlenecks_heat;
            }
        }
    }
    return result;
}

void Placement::rank_flows() {
    heat_.resize(tasks_.graph.size());
    for (ResourceId id = 0; id < std::ssize(heat_); ++id) {
        if (heat_[id] > 0) {
            hottest_.push_back(id);
        }
    }
    std::ranges::stable_sort(hottest_, std::greater(), [&](ResourceId id) { return heat_[id]; });
    const auto last = static_cast<int>(hottest_.size());
    std::vector<std::int32_t> place_of(heat_.size(), last);
    for (int place = 0; place < last; ++place) {
        place_of[hottest_[place]] = place;
    }
    for (const Flow& flow : flows_.flows()) {
        int first = last;
        for (const Use& use : flows_.uses(flow)) {
            first = use.index < std::ssize(place_of) ? std::min(first, place_of[use.index]) : first;
        }
        place_of_flow_.push_back(first);
    }
}

Json Placement::describe_flows(std::size_t most, RouteBook& book, Packet& packet) {
    std::vector<std::size_t> chosen(flow_count());
    std::iota(chosen.begin(), chosen.end(), 0);
    Json complete;
    if (chosen.size() > most) {
        if (place_of_flow_.empty()) {
            rank_flows();
        }
        const auto cut = chosen.begin() + static_cast<std::ptrdiff_t>(most);
        std::ranges::nth_element(chosen, cut, {},
                                 [&](std::size_t flow) { return std::pair(place_of_flow_[flow], flow); });
        std::vector<ResourceKey> keys;
        for (const ResourceId id : std::span(hottest_).first(place_of_flow_[*cut])) {
            keys.push_back(keys_[id]);
        }
        std::ranges::sort(keys, comes_first);
        complete = describe_keys(keys, packet);
        chosen.resize(most);
        std::ranges::sort(chosen);
    }

    std::vector<Flow> flows;
    std::vector<RouteBook::Entry> routes;
    for (const std::size_t index : chosen) {
        const Flow& flow = flows.emplace_back(flows_.flows()[index]);
        if (flow.is_pair()) {
            const auto [from, to] = flows_.ends(flow);
            routes.push_back(book.add(keys_, from, to));
        } else {
            routes.push_back(book.add_piece(keys_, flows_.uses(flow), flow.from == Flow::others));
        }
    }
    Json result = describe_parties(flows, flows_, traffic_.task_count(), packet);
    result["phase"] = packet.column(flows, &Flow::phase);
    result["bytes"] = packet.column(flows, [](const Flow& flow) { return whole(flow.bytes); });
    result["routes"] = RouteBook::describe(routes, packet);
    result["completeOnlyFor"] = complete;
    return result;
}
} // namespace topomgr::report
