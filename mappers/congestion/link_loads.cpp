#include "mappers/congestion/link_loads.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace topomgr {
namespace {
double eighth_root(double value) {
    return std::sqrt(std::sqrt(std::sqrt(std::max(value, 0.0))));
}
} // namespace

LinkLoads::LinkLoads(const Room& room, const TimeModel& model, int phases, bool has_adapters)
    : allocation_(room.allocation), graph_(allocation_.network(), model), has_adapters_(has_adapters),
      end_of_node_(room.site_of_node), routes_(1024), phases_(phases) {
    if (has_adapters || room.sites.kind != Sites::Kind::grid) {
        std::iota(end_of_node_.begin(), end_of_node_.end(), 0);
    }
}

LinkLoads::Known& LinkLoads::learn_route(std::int64_t key, int from, int to) {
    constexpr std::size_t most_shares = 1 << 23;
    if (shares_.size() > most_shares) {
        shares_.clear();
        std::fill(routes_.begin(), routes_.end(), Known{});
        route_count_ = 0;
    }
    if (2 * ++route_count_ > routes_.size()) {
        for (const Known& known : std::exchange(routes_, std::vector<Known>(2 * routes_.size()))) {
            if (known.key >= 0) {
                entry_for(known.key) = known;
            }
        }
    }
    const Endpoint source = graph_.endpoint({allocation_.nodes()[from]});
    const Route found = graph_.route(source, graph_.endpoint({allocation_.nodes()[to]}));
    const int phases = static_cast<int>(phases_.size());
    while (std::ssize(links_) < std::int64_t{graph_.size()} * phases) {
        links_.push_back({.phase = static_cast<std::uint8_t>(links_.size() % phases)});
        touched_.push_back(0);
    }
    const auto begin = static_cast<std::int32_t>(shares_.size());
    for (const auto& [id, fraction] : found.uses) {
        if (has_adapters_ || graph_[id].kind == Resource::Kind::link) {
            shares_.push_back({id * phases, static_cast<float>(fraction / graph_[id].bandwidth)});
        }
    }
    return entry_for(key) = {key, begin, static_cast<std::int32_t>(shares_.size())};
}

float LinkLoads::heat_of_route(int phase, int from, int to) {
    double worst = 0;
    if (end_of_node_[from] != end_of_node_[to]) {
        for (const Share& share : route(from, to)) {
            worst = std::max(worst, links_[share.first_state + phase].time);
        }
    }
    return worst > 0 ? static_cast<float>(worst / phases_[phase].worst) : 0;
}

double LinkLoads::strain_of(double time) const {
    const double square = time * scale_ * (time * scale_);
    return square * square * (square * square);
}

float LinkLoads::rise() {
    for (PhaseStrain& phase : phases_) {
        phase.change = 0;
    }
    for (const int index : std::span(touched_).first(touched_count_)) {
        const State& link = links_[index];
        phases_[link.phase].change += strain_of(link.time + link.change) - strain_of(link.time);
    }
    double total = 0;
    for (const PhaseStrain& phase : phases_) {
        total += phase.change != 0 ? eighth_root(phase.sum + phase.change) - eighth_root(phase.sum) : 0;
    }
    return static_cast<float>(std::min(total / strain_, 1e30));
}

void LinkLoads::commit() {
    for (const int index : std::span(touched_).first(touched_count_)) {
        links_[index].time += links_[index].change;
    }
    for (PhaseStrain& phase : phases_) {
        phase.sum += std::exchange(phase.change, 0);
    }
    discard();
}

void LinkLoads::discard() {
    for (const int index : std::span(touched_).first(std::exchange(touched_count_, 0))) {
        links_[index].change = 0;
        links_[index].is_touched = false;
    }
}

float LinkLoads::survey() {
    std::ranges::fill(phases_, PhaseStrain());
    for (const State& link : links_) {
        phases_[link.phase].worst = std::max(phases_[link.phase].worst, link.time);
    }
    double total = 0;
    for (const PhaseStrain& phase : phases_) {
        total += phase.worst;
    }
    scale_ = total > 0 ? 1 / total : 1;
    for (const State& link : links_) {
        phases_[link.phase].sum += strain_of(link.time);
    }
    strain_ = 1e-30;
    for (const PhaseStrain& phase : phases_) {
        strain_ += eighth_root(phase.sum);
    }
    return static_cast<float>(total);
}
} // namespace topomgr
