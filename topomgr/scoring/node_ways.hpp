#pragma once
#include "topomgr/scoring/path.hpp"

#include <map>
#include <vector>

namespace topomgr {
/// The paths inside one kind of node, without the steps between a core and its die. Slots whose paths are the
/// same form a *site*. The ends of steps are named without a host, as in "/die0".
class NodeWays {
public:
    /// Stands for the network where a site is expected.
    static constexpr int network = -1;

    /// For nodes like this one, which must have a layout. The allocation must outlive it.
    NodeWays(const Allocation& allocation, int node);

    [[nodiscard]] int site_count() const { return static_cast<int>(first_place_.size()); }
    [[nodiscard]] int site_of(int place) const { return site_of_place_[place]; }
    /// Indices into steps(), which it may add to.
    const std::vector<int>& way(int from, int to);
    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

private:
    std::vector<int> trace(const std::string& from, const std::string& to);

    TopoManager one_node_;
    std::string bare_node_;
    std::vector<int> site_of_place_;
    std::vector<int> first_place_;
    std::vector<Step> steps_;
    std::map<std::pair<int, int>, std::vector<int>> ways_;
};
} // namespace topomgr
