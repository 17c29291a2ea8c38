#include "mappers/base/coarsener.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace topomgr {
int Coarsener::cluster(const Graph& graph, Load heaviest, std::span<const std::int32_t> walls, Random& random,
                       Labels& cluster_of) {
    const int size = graph.size();
    order_.resize(size);
    std::iota(order_.begin(), order_.end(), 0);
    // Shuffling only within runs keeps the accesses to a large graph near each other.
    constexpr int run = 512;
    for (int start = 0; start < size; start += run) {
        random.shuffle(std::span(order_).subspan(start, std::min(run, size - start)));
    }
    leader_.resize(size);
    std::iota(leader_.begin(), leader_.end(), 0);
    held_ = graph.loads;
    cluster_of.assign(size, -1);
    constexpr int taken = -2;

    int lonely = -1;
    for (const int vertex : order_) {
        if (cluster_of[vertex] == taken) {
            continue;
        }
        const Load own = graph.loads[vertex];
        const auto may_join = [&](int leader) {
            const bool has_room = held_[leader] + own <= heaviest;
            const bool is_same_side = walls.empty() || walls[leader] == walls[vertex];
            return has_room & is_same_side;
        };
        int best = -1;
        float best_rating = 0;
        for (const Arc& arc : graph[vertex]) {
            const int leader = leader_[arc.to];
            const float rating =
                may_join(leader) ? arc.weight / (static_cast<float>(held_[leader]) + 0.01F) : 0;
            best = rating > best_rating ? leader : best;
            best_rating = std::max(rating, best_rating);
        }
        if (graph[vertex].empty()) {
            best = lonely >= 0 && may_join(lonely) ? lonely : -1;
            lonely = best < 0 ? vertex : -1;
        }
        if (best >= 0) {
            leader_[vertex] = best;
            held_[best] += own;
            cluster_of[best] = taken;
        }
    }

    int clusters = 0;
    for (int vertex = 0; vertex < size; ++vertex) {
        std::int32_t& number = cluster_of[leader_[vertex]];
        number = number < 0 ? clusters++ : number;
        cluster_of[vertex] = number;
    }
    return clusters;
}

void Coarsener::contract(const Graph& graph, const Labels& cluster_of, int clusters, Graph& coarse) {
    leader_.assign(clusters, -1);
    next_.resize(graph.size());
    for (int vertex = graph.size(); vertex-- > 0;) {
        next_[vertex] = std::exchange(leader_[cluster_of[vertex]], vertex);
    }
    coarse.first.resize(clusters + 1);
    coarse.loads.assign(clusters, 0);
    coarse.anchors.assign(graph.anchors.empty() ? 0 : clusters, {});
    // Arcs within a cluster are added up in a spare entry at the end, which spares the loop a branch.
    coarse.arcs.resize(graph.arcs.size() + 2);
    Arc* const arcs = coarse.arcs.data();
    Labels& position_of = order_;
    position_of.assign(clusters, -1);
    const int spare = static_cast<int>(coarse.arcs.size()) - 1;

    int end = 0;
    for (int cluster = 0; cluster < clusters; ++cluster) {
        const int begin = end;
        position_of[cluster] = spare;
        for (int vertex = leader_[cluster]; vertex >= 0; vertex = next_[vertex]) {
            coarse.loads[cluster] += graph.loads[vertex];
            for (const Arc& arc : graph[vertex]) {
                const int other = cluster_of[arc.to];
                const bool is_new = position_of[other] < begin;
                const int position = is_new ? end : position_of[other];
                arcs[end] = {other, 0};
                arcs[position].weight += arc.weight;
                position_of[other] = position;
                end += is_new ? 1 : 0;
            }
            if (!graph.anchors.empty()) {
                Anchor& merged = coarse.anchors[cluster];
                const Anchor& own = graph.anchors[vertex];
                merged = own.site == merged.site ? Anchor{own.site, own.cost + merged.cost}
                                                 : (own.cost > merged.cost ? own : merged);
            }
        }
        position_of[cluster] = -1;
        coarse.first[cluster + 1] = end;
    }
    coarse.arcs.resize(end);
}
} // namespace topomgr
