#include "mappers/congestion/link_loads.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace topomgr {
namespace {
double eighth_root(double value) {
    return std::sqrt(std::sqrt(std::sqrt(std::max(value, 0.0))));
}
} // namespace

LinkLoads::LinkLoads(const Network& network, const TimeModel& model, int phases, bool has_adapters,
                     std::size_t most_shares)
    : graph_(network, model), has_adapters_(has_adapters), most_shares_(most_shares), routes_(1024),
      phases_(phases) {}

std::int32_t LinkLoads::add_states() {
    for (int phase = 0; phase < phase_count(); ++phase) {
        links_.push_back({.phase = static_cast<std::uint8_t>(phase)});
        touched_.push_back(0);
    }
    return static_cast<std::int32_t>(links_.size()) - phase_count();
}

/// Adaptive routing evens out a clique's links, so what counts there is all that leaves a router, and all
/// that reaches one.
LinkLoads::Charge LinkLoads::charge_for(const Resource& resource) {
    if (resource.kind != Resource::Kind::link && !has_adapters_) {
        return {};
    }
    const LinkId id{resource.index};
    const auto clique = resource.kind == Resource::Kind::link ? graph_.network().clique_of(id) : std::nullopt;
    if (!clique || clique->size <= 2) {
        return {{add_states(), -1}, static_cast<float>(1 / resource.bandwidth)};
    }
    const auto pool = [&](LinkEnd router, bool is_inward) {
        const auto [entry, is_new] = pools_.try_emplace({clique->origin, router, is_inward});
        return is_new ? entry->second = add_states() : entry->second;
    };
    // Even traffic crosses one link, and a detour two.
    constexpr double links_crossed = 1.5;
    const Link link = *graph_.network().link(id);
    return {{pool(link.from, false), pool(link.to, true)},
            static_cast<float>(links_crossed / (clique->size - 1) / resource.bandwidth)};
}

LinkLoads::Known& LinkLoads::learn_route(std::int64_t key, int from, int to) {
    if (shares_.size() > most_shares_) {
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
    const Route found = graph_.route(Endpoint{from}, Endpoint{to});
    work_ += work_to_learn * (2 + std::ssize(found.uses));
    while (std::ssize(charges_) < graph_.size()) {
        charges_.push_back(charge_for(graph_[static_cast<ResourceId>(charges_.size())]));
    }
    const auto begin = static_cast<std::int32_t>(shares_.size());
    for (const auto& [id, fraction] : found.uses) {
        for (const int first_state : charges_[id].first_states) {
            if (first_state >= 0) {
                shares_.push_back({first_state, static_cast<float>(fraction) * charges_[id].time_per_byte});
            }
        }
    }
    return entry_for(key) = {key, begin, static_cast<std::int32_t>(shares_.size())};
}

float LinkLoads::heat_of_route(int phase, int from, int to) {
    double worst = 0;
    if (from != to) {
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

void LinkLoads::clear() {
    for (State& link : links_) {
        link.time = 0;
    }
}

float LinkLoads::survey() {
    work_ += std::ssize(links_) / 2;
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
