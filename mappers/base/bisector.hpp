#pragma once
#include "mappers/base/coarsener.hpp"
#include "mappers/base/gain_heap.hpp"
#include "mappers/base/graph.hpp"

#include <array>
#include <deque>

namespace topomgr {
/// The load that side 0 may take.
struct LoadRange {
    Load least = 0;
    Load most = 0;
};

struct BisectEffort {
    /// Independent multilevel runs.
    int runs = 1;
    /// Starting cuts on the coarsest graph of each.
    int seeds = 3;
    /// Moves without gain before a refinement pass gives up.
    int patience = 30;
};

/// Multilevel bisection with Fiduccia-Mattheyses refinement. It keeps its buffers, so reuse one.
class Bisector {
public:
    /// Sides of 0 and 1 that minimise the cut plus pull[v] for each v on side 1. An empty `pull` is all 0.
    /// Side 0's load is in `range` if the vertices' loads allow. The result lasts until the next call.
    const std::vector<char>& bisect(const Graph& graph, std::span<const float> pull, LoadRange range,
                                    const BisectEffort& effort, Random& random);

private:
    struct Level {
        Graph own;
        const Graph* graph = nullptr;
        std::vector<float> pull;
        /// Into the next level.
        Labels cluster_of;
    };
    struct Score {
        Load excess = 0;
        double cost = 0;
        auto operator<=>(const Score&) const = default;
    };

    Score run(LoadRange range, const BisectEffort& effort, Random& random);
    int coarsen(LoadRange range, Random& random);
    void enter(int depth, LoadRange range);
    void measure();
    void grow(int seed);
    void refine(int patience);
    bool refine_once(int patience);
    int side_to_leave();
    template <class Touched>
    void flip(int vertex, Touched touched);
    [[nodiscard]] Score score() const;

    std::deque<Level> levels_{1};
    Coarsener coarsener_;
    const Level* level_ = nullptr;
    LoadRange range_;

    Load load_of_first_ = 0;
    double cost_ = 0;
    std::vector<char> side_;
    std::vector<char> kept_;
    std::vector<char> best_;
    std::vector<char> locked_;
    /// What the cost falls by when the vertex changes sides.
    std::vector<float> gain_;
    /// Its gain if all its neighbours were on its side.
    std::vector<float> interior_gain_;
    Labels moved_;
    std::array<GainHeap, 2> heaps_;
};

/// The range for a part of capacity `first` beside one of `second`: a proportional share of `load`, give or
/// take `slack`, and `use_of_room` (0 to 1) of any spare capacity.
LoadRange share_of_load(Load load, Load first, Load second, double use_of_room, Load slack = 0);
} // namespace topomgr
