#include "mappers/base/bisector.hpp"

#include <algorithm>
#include <cmath>

namespace topomgr {
const std::vector<char>& Bisector::bisect(const Graph& graph, std::span<const float> pull, LoadRange range,
                                          const BisectEffort& effort, Random& random) {
    levels_[0].graph = &graph;
    levels_[0].pull.assign(pull.begin(), pull.end());
    levels_[0].pull.resize(graph.size(), 0);
    best_.clear();
    Score best;
    for (int attempt = 0; attempt < (graph.size() > 8 ? effort.runs : 1) && graph.size() > 0; ++attempt) {
        const Score result = run(range, effort, random);
        if (attempt == 0 || result < best) {
            best = result;
            best_ = side_;
        }
    }
    return best_;
}

Bisector::Score Bisector::run(LoadRange range, const BisectEffort& effort, Random& random) {
    int depth = coarsen(range, random);
    enter(depth, range);
    const int size = level_->graph->size();
    Score best;
    for (int seed = 0; seed < std::min(effort.seeds, 1 + size / 6); ++seed) {
        const auto strongest = std::max_element(level_->pull.begin(), level_->pull.end());
        grow(seed == 0 && *strongest > 0 ? static_cast<int>(strongest - level_->pull.begin())
                                         : random.below(size));
        refine(std::min(effort.patience, 2 + size / 4));
        if (seed == 0 || score() < best) {
            best = score();
            kept_ = side_;
        }
    }
    side_ = kept_;
    while (depth-- > 0) {
        kept_.swap(side_);
        side_.clear();
        for (const int cluster : levels_[depth].cluster_of) {
            side_.push_back(kept_[cluster]);
        }
        enter(depth, range);
        measure();
        refine(std::min(effort.patience + level_->graph->size() / 64, 2 + level_->graph->size() / 4));
        best = score();
    }
    return best;
}

/// Returns the depth of the coarsest level.
int Bisector::coarsen(LoadRange range, Random& random) {
    constexpr int small_enough = 32;
    const Load total = levels_[0].graph->total_load();
    const Load smaller_side = std::min(range.most, total - range.least);
    const Load heaviest = std::max<Load>(std::min(total / (small_enough / 2), smaller_side / 2), 2);
    int depth = 0;
    for (; levels_[depth].graph->size() > small_enough; ++depth) {
        Level& fine = levels_[depth];
        const int clusters = coarsener_.cluster(*fine.graph, heaviest, {}, random, fine.cluster_of);
        if (clusters > 0.9 * fine.graph->size()) {
            break;
        }
        Level& coarse = depth + 1 < std::ssize(levels_) ? levels_[depth + 1] : levels_.emplace_back();
        coarsener_.contract(*fine.graph, fine.cluster_of, clusters, coarse.own);
        coarse.graph = &coarse.own;
        coarse.pull.assign(clusters, 0);
        for (int vertex = 0; vertex < fine.graph->size(); ++vertex) {
            coarse.pull[fine.cluster_of[vertex]] += fine.pull[vertex];
        }
    }
    return depth;
}

/// A coarse level may miss the range by about a vertex, which finer levels then make up.
void Bisector::enter(int depth, LoadRange range) {
    level_ = &levels_[depth];
    const std::vector<Load>& loads = level_->graph->loads;
    const Load heaviest = *std::max_element(loads.begin(), loads.end());
    const Load widening = depth == 0 ? 0 : std::max<Load>(0, heaviest / 2 - (range.most - range.least) / 2);
    range_ = {range.least - widening, range.most + widening};
}

void Bisector::measure() {
    const Graph& graph = *level_->graph;
    gain_.resize(graph.size());
    interior_gain_.resize(graph.size());
    load_of_first_ = 0;
    cost_ = 0;
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
        const char side = side_[vertex];
        float all = 0;
        float across = 0;
        for (const Arc& arc : graph[vertex]) {
            all += arc.weight;
            across += arc.weight * static_cast<float>(side ^ side_[arc.to]);
        }
        const float pull = level_->pull[vertex];
        interior_gain_[vertex] = -all;
        gain_[vertex] = 2 * across - all + (side == 1 ? pull : -pull);
        cost_ += side == 1 ? across + pull : 0;
        load_of_first_ += side == 0 ? graph.loads[vertex] : 0;
    }
}

Bisector::Score Bisector::score() const {
    return {std::max({range_.least - load_of_first_, load_of_first_ - range_.most, Load{0}}), cost_};
}

template <class Touched>
void Bisector::flip(int vertex, Touched touched) {
    const Graph& graph = *level_->graph;
    const char side = side_[vertex] ^= 1;
    cost_ -= gain_[vertex];
    gain_[vertex] = -gain_[vertex];
    load_of_first_ += side == 0 ? graph.loads[vertex] : -graph.loads[vertex];
    for (const Arc& arc : graph[vertex]) {
        gain_[arc.to] += arc.weight * static_cast<float>(4 * (side ^ side_[arc.to]) - 2);
        touched(arc.to);
    }
}

/// Grows side 0 from one vertex, best gain first.
void Bisector::grow(int seed) {
    const Graph& graph = *level_->graph;
    side_.assign(graph.size(), 1);
    measure();
    GainHeap& frontier = heaps_[0];
    frontier.reset(graph.size());
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
        if (level_->pull[vertex] > 0) {
            frontier.set(vertex, gain_[vertex]);
        }
    }
    frontier.set(seed, INFINITY);
    const Load goal = range_.least + (range_.most - range_.least) / 2;
    for (int spare = 0; load_of_first_ < goal;) {
        for (; frontier.empty() && spare < graph.size(); ++spare) {
            if (const int vertex = (seed + spare) % graph.size(); side_[vertex] == 1) {
                frontier.set(vertex, gain_[vertex]);
            }
        }
        if (frontier.empty()) {
            break;
        }
        const int vertex = frontier.top();
        frontier.pop();
        flip(vertex, [&](int other) {
            if (side_[other] == 1) {
                frontier.set(other, gain_[other]);
            }
        });
    }
}

void Bisector::refine(int patience) {
    for (int pass = 0; pass < 4 && refine_once(patience); ++pass) {
    }
}

/// The side that is too full or else has the better move; -1 if it has none left.
int Bisector::side_to_leave() {

    const int forced = load_of_first_ > range_.most ? 0 : load_of_first_ < range_.least ? 1 : -1;
    if (forced >= 0) {
        for (int vertex = 0, empty = heaps_[forced].empty(); empty != 0 && vertex < std::ssize(side_);
             ++vertex) {
            if (side_[vertex] == forced && locked_[vertex] == 0) {
                heaps_[forced].set(vertex, gain_[vertex]);
            }
        }
        return heaps_[forced].empty() ? -1 : forced;
    }
    if (heaps_[0].empty() || heaps_[1].empty()) {
        return !heaps_[0].empty() ? 0 : !heaps_[1].empty() ? 1 : -1;
    }
    return heaps_[0].top_key() >= heaps_[1].top_key() ? 0 : 1;
}

/// Moves each vertex at most once, best first, then goes back to the best state seen. True if that is new.
bool Bisector::refine_once(int patience) {
    const int size = level_->graph->size();
    heaps_[0].reset(size);
    heaps_[1].reset(size);
    locked_.assign(size, 0);
    for (int vertex = 0; vertex < size; ++vertex) {
        if (gain_[vertex] > interior_gain_[vertex] || interior_gain_[vertex] == 0) {
            heaps_[side_[vertex]].set(vertex, gain_[vertex]);
        }
    }
    moved_.clear();
    Score best = score();
    std::size_t kept = 0;
    while (moved_.size() < kept + patience) {
        const int side = side_to_leave();
        if (side < 0) {
            break;
        }
        const int vertex = heaps_[side].top();
        heaps_[side].pop();
        locked_[vertex] = 1;
        moved_.push_back(vertex);
        flip(vertex, [&](int other) {
            if (locked_[other] == 0) {
                heaps_[side_[other]].set(other, gain_[other]);
            }
        });
        if (score() < best) {
            best = score();
            kept = moved_.size();
        }
    }
    for (; moved_.size() > kept; moved_.pop_back()) {
        flip(moved_.back(), [](int) {});
    }
    return kept > 0;
}

LoadRange share_of_load(Load load, Load first, Load second, double use_of_room, Load slack) {
    const double fraction = static_cast<double>(first) / std::max(1.0, static_cast<double>(first + second));
    const Load share = std::clamp<Load>(std::llround(static_cast<double>(load) * fraction), 0, load);
    const auto part_of = [&](Load room) {
        return std::llround(static_cast<double>(std::max<Load>(room, 0)) * use_of_room);
    };
    return {std::max<Load>(share - part_of(second - (load - share)) - slack, 0),
            std::min<Load>(share + part_of(first - share) + slack, load)};
}
} // namespace topomgr
