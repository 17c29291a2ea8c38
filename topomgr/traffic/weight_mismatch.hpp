#pragma once
#include "topomgr/error.hpp"

#include <string>

namespace topomgr {
/// The two ends of an undirected edge disagree on its weight. A reader catches this to name the line.
struct WeightMismatch : InputError {
    WeightMismatch(const std::string& message, int task_, int neighbour_)
        : InputError(message), task(task_), neighbour(neighbour_) {}
    int task;
    int neighbour;
};
} // namespace topomgr
