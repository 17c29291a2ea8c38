#pragma once
#include "mappers/inside/zones.hpp"

#include <vector>

namespace topomgr::inside {
/// The contents of one of a node's slots, which move together.
struct Item {
    struct Tie {
        int item;
        double bytes;
    };
    /// Each other item at most once.
    std::vector<Tie> ties;
    double off_node_bytes = 0;
    bool fixed = false;
};

/// The zone of each item.
using Arrangement = std::vector<int>;

/// An arrangement with as many items in each zone as `given`, and that one itself unless another is cheaper.
/// It is the cheapest of all if there are at most `exhaustive_limit` arrangements.
Arrangement arrange(const std::vector<Item>& items, const Zones& zones, const Arrangement& given,
                    double exhaustive_limit);
} // namespace topomgr::inside
