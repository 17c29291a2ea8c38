#pragma once
#include "platforms/fabric/wiring.hpp"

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

    class DistanceTo {
    public:
        [[nodiscard]] int operator()(int from) const {
            return from == goal_ ? 0 : by_twins_[twins_of_[from]];
        }

    private:
        friend SwitchGraph;
        DistanceTo(int goal, const int* twins_of, const std::uint16_t* by_twins)
            : goal_(goal), twins_of_(twins_of), by_twins_(by_twins) {}
        int goal_;
        const int* twins_of_;
        const std::uint16_t* by_twins_;
    };

    explicit SwitchGraph(const Wiring& wiring);
    ~SwitchGraph();

    /// In order of the switch that they lead to, without loops.
    [[nodiscard]] std::span<const Arc> arcs(int from) const {
        return {arcs_.data() + first_arc_[from], arcs_.data() + first_arc_[from + 1]};
    }
    [[nodiscard]] int twins_of(int at) const { return twins_of_[at]; }
    [[nodiscard]] int island_of(int at) const { return island_of_twins_[twins_of_[at]]; }
    /// Safe to call from several threads.
    [[nodiscard]] DistanceTo distance_to(int goal) const;

private:
    struct Search;
    std::vector<int> first_arc_;
    std::vector<Arc> arcs_;
    std::vector<int> twins_of_;
    std::vector<int> island_of_twins_;
    std::unique_ptr<Search> search_;
};
} // namespace topomgr
