#pragma once
#include "mappers/base/points.hpp"

namespace topomgr {
/// The points in their order along a Hilbert curve through the cube that encloses them.
Labels hilbert_order(const Points& points);
} // namespace topomgr
