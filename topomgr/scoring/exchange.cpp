#include "topomgr/scoring/exchange.hpp"

#include "topomgr/model/mapping_fit.hpp"
#include "topomgr/scoring/prediction.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace topomgr {
namespace {
/// What is sent to learn how a network divides a transfer among its routes.
constexpr std::int64_t probe_bytes = std::int64_t{1} << 40;
} // namespace

Exchange::Exchange(const TaskGraph& graph, const Allocation& allocation, const Mapping& mapping,
                   const TimeModel& model)
    : graph_(graph), allocation_(allocation), model_(model), site_of_task_(find_sites(mapping)),
      tasks_at_(site_of_task_, static_cast<int>(sites_.size())),
      resource_of_link_(allocation.network().link_count(), -1) {
    for (Site& site : sites_) {
        add_legs(site);
    }
    for_each_bundle([&](int from, int to, const Bundle& bundle) {
        const Flow flow = trace(from, to, bundle);
        sharing_.add_flow(flow, route_.uses);
    });
}

std::vector<std::int32_t> Exchange::find_sites(const Mapping& mapping) {
    require_mapping_fits(mapping, allocation_, graph_.task_count());
    std::vector<std::int32_t> site_of_slot(allocation_.slot_count());
    for (int node = 0; node < allocation_.node_count(); ++node) {
        const BoundNode* inside = allocation_.inside(node);
        NodeWays* ways =
            inside != nullptr ? &ways_.try_emplace(inside, allocation_, node).first->second : nullptr;
        const int first = static_cast<int>(sites_.size());
        for (int site = 0; site < (ways != nullptr ? ways->site_count() : 1); ++site) {
            sites_.push_back({node, ways, site});
        }
        for (int place = 0, places = allocation_.slots_on(node); place < places; ++place) {
            site_of_slot[allocation_.slot_at(node, place)] =
                first + (ways != nullptr ? ways->site_of(place) : 0);
        }
    }
    std::vector<std::int32_t> site_of_task(mapping.task_count());
    std::ranges::transform(mapping.slots(), site_of_task.begin(),
                           [&](int slot) { return site_of_slot[slot]; });
    return site_of_task;
}

void Exchange::add_legs(Site& site) {
    cross_node(site, site.index, NodeWays::network, site.legs[0]);
    cross({Kind::injection, site.node, 0}, injection_bandwidth_, 0, site.legs[0]);
    cross({Kind::ejection, site.node, 0}, injection_bandwidth_, 0, site.legs[1]);
    cross_node(site, NodeWays::network, site.index, site.legs[1]);
}

void Exchange::cross(const Place& place, double bandwidth, double latency, Leg& leg) {
    leg.latency += latency;
    if (bandwidth < unlimited) {
        const auto [entry, is_new] = resource_of_place_.try_emplace(place, 0);
        if (is_new) {
            entry->second = sharing_.add_resource(bandwidth);
            places_.push_back(place);
            latencies_.push_back(latency);
        }
        leg.uses.push_back({entry->second});
    }
}

void Exchange::cross_node(const Site& site, int from, int to, Leg& leg) {
    if (site.ways == nullptr) {
        return;
    }
    for (const int index : site.ways->way(from, to)) {
        const Step& step = site.ways->steps()[index];
        cross({Kind::inside, site.node, index}, model_.inside_bandwidth(step.kind, step.bandwidth),
              model_.inside_latency(step.kind, step.latency), leg);
    }
}

int Exchange::link_resource(LinkId id) {
    std::int32_t& resource = resource_of_link_[static_cast<int>(id)];
    if (resource < 0) {
        const Link link = *allocation_.network().link(id);
        resource = sharing_.add_resource(model_.bandwidth(link));
        places_.push_back({Kind::link, 0, static_cast<int>(id)});
        latencies_.push_back(model_.latency(link));
    }
    return resource;
}

Flow Exchange::trace(int from, int to, const Bundle& bundle) {
    const Site& source = sites_[from];
    const Site& target = sites_[to];
    const bool local = source.node == target.node;
    route_.uses.clear();
    route_.latency = 0;
    if (local) {
        cross_node(source, source.index, target.index, route_);
    } else {
        for (const Leg* leg : {&source.legs[0], &target.legs[1]}) {
            route_.uses.insert(route_.uses.end(), leg->uses.begin(), leg->uses.end());
            route_.latency += leg->latency;
        }
        shares_.clear();
        allocation_.network().append_loads(allocation_.nodes()[source.node], allocation_.nodes()[target.node],
                                           probe_bytes, shares_);
        for (const LinkBytes& share : shares_) {
            const double fraction = static_cast<double>(share.bytes) / probe_bytes;
            const int resource = link_resource(share.link);
            route_.uses.push_back({resource, static_cast<float>(fraction)});
            route_.latency += fraction * latencies_[resource];
        }
    }
    const auto bytes = static_cast<double>(bundle.bytes);
    // Small messages end early, so a bundle competes like this many of its largest.
    const double messages = bytes / static_cast<double>(bundle.largest);
    const double nanoseconds = std::max(route_.latency * 1e9, 1.0);
    return {bytes, (local ? local_overhead_ : overhead_) + route_.latency,
            messages / (distance_bias_ == 1 ? nanoseconds : std::pow(nanoseconds, distance_bias_)),
            local ? messages * local_bandwidth_ : unlimited};
}

template <class Visit>
void Exchange::for_each_bundle(Visit visit) {
    const Adjacency& rows = graph_.adjacency();
    const std::span<const std::int64_t> sent = graph_.sent();
    std::vector<Bundle> bundles(sites_.size());
    std::vector<std::int32_t> targets;
    for (int site = 0; site < std::ssize(sites_); ++site) {
        for (const int task : tasks_at_[site]) {
            for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
                const int target = site_of_task_[rows.neighbours[arc]];
                Bundle& bundle = bundles[target];
                if (bundle.bytes == 0 && sent[arc] > 0) {
                    targets.push_back(target);
                }
                // Undirected edges within a site count twice, which can pass 63 bits.
                bundle.bytes += std::min(sent[arc], INT64_MAX - bundle.bytes);
                bundle.largest = std::max(bundle.largest, sent[arc]);
            }
        }
        for (const int target : targets) {
            visit(site, target, std::exchange(bundles[target], {}));
        }
        targets.clear();
    }
}

Step Exchange::describe(int resource) const {
    const Place& place = places_[resource];
    const Network& network = allocation_.network();
    const std::string host = allocation_.host(place.node);
    Step step;
    if (place.kind == Kind::link) {
        const Link link = *network.link(LinkId{place.index});
        step = {"link", network.name_of(link.from), network.name_of(link.to), link.axis, link.medium};
    } else if (place.kind == Kind::inside) {
        step = ways_.at(allocation_.inside(place.node)).steps()[place.index];
        step.from.insert(0, host);
        step.to.insert(0, host);
    } else {
        step = {"injection", host + "/nic",
                network.name_of(network.router_of(allocation_.nodes()[place.node])), "", ""};
    }
    if (place.kind == Kind::ejection) {
        std::swap(step.from, step.to);
    }
    step.bandwidth = sharing_.bandwidth(resource);
    step.latency = latencies_[resource];
    return step;
}

std::optional<Bottleneck> Exchange::bottleneck() {
    const int resource = sharing_.busiest();
    if (resource < 0) {
        return std::nullopt;
    }
    const double load = sharing_.load(resource);
    Bottleneck result{describe(resource),
                      load < 0x1p63 ? std::llround(load) : INT64_MAX,
                      load / sharing_.bandwidth(resource),
                      {}};
    const Adjacency& rows = graph_.adjacency();
    std::vector<std::pair<int, int>> crossing;
    for_each_bundle([&](int from, int to, const Bundle& bundle) {
        trace(from, to, bundle);
        if (std::ranges::count(route_.uses, resource, &Use::index) > 0) {
            crossing.emplace_back(from, to);
        }
    });
    std::ranges::sort(crossing);
    for (auto first = crossing.begin(), last = first; first != crossing.end(); first = last) {
        const int site = first->first;
        last = std::find_if(first, crossing.end(), [&](const auto& pair) { return pair.first != site; });
        for (const int task : tasks_at_[site]) {
            for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
                const int to = rows.neighbours[arc];
                if (graph_.sent()[arc] > 0 &&
                    std::binary_search(first, last, std::pair(site, site_of_task_[to]))) {
                    result.messages.push_back({task, to, graph_.sent()[arc]});
                }
            }
        }
    }
    std::ranges::sort(result.messages, {},
                      [](const Edge& edge) { return std::tuple(-edge.weight, edge.from, edge.to); });
    return result;
}
} // namespace topomgr
