#pragma once
#include "topomgr/start_up.hpp"

namespace topomgr::pmix {
/// Bytes that the ranks of a node read together: in POSIX shared memory, or in a copy each if any rank cannot
/// map that. The segment has a name only during share().
class NodeSegment {
public:
    NodeSegment() = default;
    ~NodeSegment();
    NodeSegment(const NodeSegment&) = delete;
    NodeSegment& operator=(const NodeSegment&) = delete;

    /// Collective on the node, and called once: see NodeRuntime::share. Only the lowest rank has bytes.
    std::string_view share(const AllGather& on_node, std::string_view bytes);

private:
    std::string_view mapped_;
    std::string own_copy_;
};
} // namespace topomgr::pmix
