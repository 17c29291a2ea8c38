#pragma once
#include "mappers/base/problem.hpp"

#include <string_view>

namespace topomgr {
/// A classic method that people compare with. It returns a slot for every task, perhaps beyond capacity.
struct Baseline {
    std::string_view name;
    Labels (*place)(const Problem&);
};

std::span<const Baseline> baselines();
} // namespace topomgr
