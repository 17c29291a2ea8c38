#include "mappers/base/graph.hpp"

#include <numeric>

namespace topomgr {
Labels count_up(int count) {
    Labels numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

Load common_unit(std::span<const Load> loads) {
    return std::accumulate(loads.begin(), loads.end(), Load{0},
                           [](Load a, Load b) { return std::gcd(a, b); });
}

Load Graph::total_load() const {
    return std::accumulate(loads.begin(), loads.end(), Load{0});
}

void Graph::clear() {
    first.assign(1, 0);
    arcs.clear();
    loads.clear();
    anchors.clear();
}

} // namespace topomgr
