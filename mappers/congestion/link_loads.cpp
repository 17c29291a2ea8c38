#include "mappers/congestion/link_loads.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr {
LinkLoads::LinkLoads(const Room& room, const TimeModel& model)
    : allocation_(room.allocation), model_(model), end_of_node_(room.site_of_node), routes_(1024),
      index_of_link_(allocation_.network().link_count(), -1) {
    if (room.sites.kind != Sites::Kind::grid) {
        std::iota(end_of_node_.begin(), end_of_node_.end(), 0);
    }
}

LinkLoads::Route& LinkLoads::learn_route(std::int64_t key, int from, int to) {
    constexpr std::size_t most_shares = 1 << 23;
    if (shares_.size() > most_shares) {
        shares_.clear();
        std::fill(routes_.begin(), routes_.end(), Route{});
        route_count_ = 0;
    }
    if (2 * ++route_count_ > routes_.size()) {
        for (const Route& known : std::exchange(routes_, std::vector<Route>(2 * routes_.size()))) {
            if (known.key >= 0) {
                entry_for(known.key) = known;
            }
        }
    }
    const Network& network = allocation_.network();
    thread_local std::vector<LinkShare> carried;
    carried.clear();
    network.append_shares({allocation_.nodes()[from]}, {allocation_.nodes()[to]}, carried);
    const auto begin = static_cast<std::int32_t>(shares_.size());
    for (const LinkShare& part : carried) {
        std::int32_t& index = index_of_link_[static_cast<int>(part.link)];
        if (index < 0) {
            index = static_cast<std::int32_t>(links_.size());
            links_.emplace_back();
            rates_.push_back(model_.rate(*network.link(part.link)));
            touched_.push_back(0);
        }
        shares_.push_back({index, static_cast<float>(part.share / rates_[index])});
    }
    return entry_for(key) = {key, begin, static_cast<std::int32_t>(shares_.size())};
}

float LinkLoads::worst_on_route(int from, int to) {
    double worst = 0;
    if (end_of_node_[from] != end_of_node_[to]) {
        for (const Share& share : route(from, to)) {
            worst = std::max(worst, links_[share.link].time);
        }
    }
    return static_cast<float>(worst);
}

double LinkLoads::strain_of(double time) const {
    const double square = time * scale_ * (time * scale_);
    return square * square * (square * square);
}

float LinkLoads::rise() const {
    double total = 0;
    for (const int index : std::span(touched_).first(touched_count_)) {
        total += strain_of(links_[index].time + links_[index].change) - strain_of(links_[index].time);
    }
    return static_cast<float>(std::min(total / strain_, 1e30));
}

void LinkLoads::commit() {
    for (const int index : std::span(touched_).first(touched_count_)) {
        links_[index].time += links_[index].change;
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
    double worst = 0;
    for (const State& link : links_) {
        worst = std::max(worst, link.time);
    }
    scale_ = worst > 0 ? 1 / worst : 1;
    strain_ = 1e-30;
    for (const State& link : links_) {
        strain_ += strain_of(link.time);
    }
    return static_cast<float>(worst);
}
} // namespace topomgr
