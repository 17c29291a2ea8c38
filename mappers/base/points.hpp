#pragma once
#include "mappers/base/graph.hpp"

namespace topomgr {
/// A position for every vertex: one column per dimension.
using Points = std::vector<std::vector<float>>;

} // namespace topomgr
