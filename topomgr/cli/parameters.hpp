#pragma once
#include "topomgr/cli/output.hpp"
#include "topomgr/time_model.hpp"

namespace topomgr::cli {
Json describe_parameters(std::span<const Parameter> parameters);
void print_parameters(std::span<const Parameter> parameters);
} // namespace topomgr::cli
