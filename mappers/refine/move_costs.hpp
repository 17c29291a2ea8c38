#pragma once
#include "mappers/base/instance.hpp"

#include <algorithm>

// Ways to price a move. Each has change(vertex, from, to), the rise in the cost of the vertex's edges while
// its neighbours stay put, and moved(vertex, from, to), to be told of each move made.
namespace topomgr {
/// Walks the vertex's arcs and asks `Distances` twice for each.
template <class Distances>
class WalkedCosts {
public:
    WalkedCosts(const Graph& graph, const Distances& distances, const Labels& site_of)
        : first_(graph.first.data()), arcs_(graph.arcs.data()), distances_(distances),
          site_of_(site_of.data()) {}

    [[nodiscard]] float change(int vertex, int from, int to) const {
        float total = 0;
        for (const Arc *arc = arcs_ + first_[vertex], *end = arcs_ + first_[vertex + 1]; arc != end; ++arc) {
            const int site = site_of_[arc->to];
            total += arc->weight * (distances_(to, site) - distances_(from, site));
        }
        return total;
    }
    void moved(int /*vertex*/, int /*from*/, int /*to*/) {}

private:
    const std::int32_t* first_;
    const Arc* arcs_;
    const Distances& distances_;
    const std::int32_t* site_of_;
};

/// On a grid, one vector operation measures four axes to both sites.
template <>
inline float WalkedCosts<GridDistances>::change(int vertex, int from, int to) const {
    const std::size_t blocks = distances_.blocks;
    float total = 0;
    for (std::size_t block = 0; block < blocks; ++block) {
        const Lanes* positions = distances_.positions.data() + block;
        LaneRegister old_site;
        LaneRegister new_site;
        LaneRegister rings;
        load(old_site, positions[from * blocks]);
        load(new_site, positions[to * blocks]);
        load(rings, distances_.rings[block]);
        const LaneRegister both = __builtin_shufflevector(old_site, new_site, 0, 1, 2, 3, 12, 13, 14, 15);
        LaneRegister sums{};
        for (const Arc *arc = arcs_ + first_[vertex], *end = arcs_ + first_[vertex + 1]; arc != end; ++arc) {
            LaneRegister neighbour;
            load(neighbour, positions[site_of_[arc->to] * blocks]);
            const auto gap = LaneRegister(LaneBits(neighbour - both) & 0x7fffffff);
            const LaneRegister round_the_back = rings - gap;
            sums += arc->weight * (gap < round_the_back ? gap : round_the_back);
        }
        const auto rise =
            __builtin_shufflevector(sums, sums, 4, 5, 6, 7) - __builtin_shufflevector(sums, sums, 0, 1, 2, 3);
        total += (rise[0] + rise[2]) + (rise[1] + rise[3]);
    }
    return total;
}

/// Sites that are all 1 apart.
struct FlatDistances {
    float operator()(int a, int b) const { return static_cast<float>(a != b); }
};

/// A distance as a sum of small tables: one per axis of a grid, or a single one over all sites.
struct Factors {
    /// `width` is 0 if the tables would be wider than `widest` blocks.
    Factors(const Sites& sites, int widest);

    int count = 0;
    /// In blocks of 8 columns.
    int width = 0;
    /// Factor f has the blocks first_block[f] to first_block[f + 1] - 1.
    Labels first_block{0};
    /// `count` columns per site.
    Labels columns;
    /// A row of `width` blocks per column: its distance to the other columns of its factor.
    std::vector<Lanes> rows;
};

/// Caches what each vertex would pay at every column, so that pricing a move reads a few numbers whatever the
/// degree. Making a move updates the neighbours' rows.
class CachedCosts {
public:
    CachedCosts(const Graph& graph, const Factors& factors, const Labels& site_of)
        : graph_(graph), factors_(factors), count_(factors.count), width_(factors.width),
          columns_(factors.columns.data()), costs_(std::size_t(graph.size()) * factors.width) {
        for (int vertex = 0; vertex < graph.size(); ++vertex) {
            for (int factor = 0; factor < count_; ++factor) {
                spread(vertex, factor, nullptr, row(site_of[vertex], factor));
            }
        }
    }

    [[nodiscard]] float change(int vertex, int from, int to) const {
        const Lanes* costs = &costs_[std::size_t(vertex) * width_];
        const auto at = [&](unsigned column) { return costs[column / 8][column % 8]; };
        float total = 0;
        for (int factor = 0; factor < count_; ++factor) {
            total += at(columns_[to * count_ + factor]) - at(columns_[from * count_ + factor]);
        }
        return total;
    }

    void moved(int vertex, int from, int to) {
        for (int factor = 0; factor < count_; ++factor) {
            if (row(from, factor) != row(to, factor)) {
                spread(vertex, factor, row(from, factor), row(to, factor));
            }
        }
    }

private:
    [[nodiscard]] const Lanes* row(int site, int factor) const {
        return &factors_.rows[std::size_t(columns_[site * count_ + factor]) * width_];
    }

    void spread(int vertex, int factor, const Lanes* old_row, const Lanes* new_row) {
        const std::size_t width = width_;
        const std::span<const Arc> arcs = graph_[vertex];
        for (int block = factors_.first_block[factor], end = factors_.first_block[factor + 1]; block < end;
             ++block) {
            LaneRegister before{};
            LaneRegister after;
            if (old_row != nullptr) {
                load(before, old_row[block]);
            }
            load(after, new_row[block]);
            const LaneRegister rise = after - before;
            Lanes* const costs = costs_.data() + block;
            for (const Arc arc : arcs) {
                LaneRegister sum;
                load(sum, costs[arc.to * width]);
                sum += arc.weight * rise;
                store(costs[arc.to * width], sum);
            }
        }
    }

    const Graph& graph_;
    const Factors& factors_;
    int count_;
    int width_;
    const std::int32_t* columns_;
    std::vector<Lanes> costs_;
};

/// Calls work(costs) with the walking kind that suits the sites.
template <class Work>
void with_walked_costs(const Instance& instance, const Labels& site_of, Work work) {
    const Sites& sites = instance.sites;
    const auto run = [&](const auto& distances) {
        WalkedCosts costs(instance.graph, distances, site_of);
        work(costs);
    };
    if (sites.kind == Sites::Kind::grid) {
        run_vectorised([&] { run(sites.grid); });
    } else if (sites.kind == Sites::Kind::table) {
        run(sites.table);
    } else if (sites.levels.size() == 1 && sites.distance(0, sites.count - 1) == 1) {
        run(FlatDistances{});
    } else {
        run(sites.tree);
    }
}
} // namespace topomgr
