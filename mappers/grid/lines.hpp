#pragma once
#include "mappers/base/room.hpp"
#include "mappers/base/runner.hpp"

namespace topomgr {
/// The extents of the grid, fastest first, if the pattern is nothing but all-to-alls along its lines, as in
/// an FFT's pencils. Otherwise empty.
Labels grid_of_lines(const Pattern& pattern);

/// Places such a grid without listing its pairs. The room's slots are counted in small digits, and each digit
/// steps along one axis of the grid; the search is for which. It asks measure(slot of each task) about
/// `tries` times, and returns the slots with the least. Every task needs a slot of its own.
Labels deal_lines(const Labels& extents, const Room& room, int tries,
                  const std::function<double(const Labels&)>& measure, Random random, Runner& runner);
} // namespace topomgr
