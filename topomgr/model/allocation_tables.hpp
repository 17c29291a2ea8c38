#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/support/flat_table.hpp"
#include "topomgr/support/grouping.hpp"

#include <vector>

namespace topomgr {
// Everything in an Allocation that grows with the job.

struct Allocation::Slots {
    FlatTable nodes;
    Grouping by_node;

    template <class Image>
    void transfer(Image& image) {
        image(nodes, by_node);
    }
};

struct Allocation::Insides {
    std::vector<std::shared_ptr<const BoundNode>> distinct;
    FlatTable index_of_node;
};

struct Allocation::HostNames {
    /// Node n's name is letters[first[n]] to letters[first[n + 1] - 1].
    FlatTable first;
    FlatTable letters;

    template <class Image>
    void transfer(Image& image) {
        image(first, letters);
    }
};
} // namespace topomgr
