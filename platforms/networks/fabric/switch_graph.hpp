#pragma once
#include "platforms/networks/fabric/wiring.hpp"

#include <memory>
#include <span>

namespace topomgr {
/// The switches of a fabric, and the fewest cables between any two.
///
/// Switches with the same neighbours, such as the leaves of a pod, are *twins*: equally far from all others.
/// Distances are searched among sets of twins, on first use, which keeps a large fat-tree cheap.
class SwitchGraph {
public:
    static constexpr int unreachable = UINT16_MAX;

    /// Cable c is link 2c from its first switch, and link 2c + 1 back.
    struct Arc {
        int to;
        LinkId link;
    };

    /// A set of twins, numbered within its island.
    struct Place {
        int island;
        int index;
    };

    class DistanceTo {
    public:
        [[nodiscard]] int operator()(int from) const {
            const Place at = places_[from];
            return from == goal_ ? 0 : at.island == island_ ? by_index_[at.index] : unreachable;
        }

    private:
        friend SwitchGraph;
        DistanceTo(int goal, const Place* places, const std::uint16_t* by_index)
            : goal_(goal), island_(places[goal].island), places_(places), by_index_(by_index) {}
        int goal_;
        int island_;
        const Place* places_;
        const std::uint16_t* by_index_;
    };

    explicit SwitchGraph(const Wiring& wiring);
    ~SwitchGraph();

    /// In order of the switch that they lead to, without loops.
    [[nodiscard]] std::span<const Arc> arcs(int from) const {
        return {arcs_.data() + first_arc_[from], arcs_.data() + first_arc_[from + 1]};
    }
    [[nodiscard]] int twins_of(int at) const { return twins_of_[at]; }
    [[nodiscard]] int island_of(int at) const { return places_[at].island; }
    /// Safe to call from several threads.
    [[nodiscard]] DistanceTo distance_to(int goal) const;

private:
    struct Search;
    void find_twins();
    void find_islands();

    std::vector<int> first_arc_;
    std::vector<Arc> arcs_;
    std::vector<int> twins_of_;
    std::vector<Place> places_;
    std::unique_ptr<Search> search_;
};
} // namespace topomgr
