#pragma once
#include "mappers/base/graph.hpp"
#include "topomgr/allocation.hpp"

namespace topomgr {
/// Nodes close together that have `slots` slots between them, with the `required` ones among them. Ascending.
Labels compact_nodes(const Allocation& allocation, const Metric& metric, int slots, const Labels& required);
} // namespace topomgr
