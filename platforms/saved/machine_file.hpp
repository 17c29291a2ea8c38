#pragma once
#include "platforms/machine_plan.hpp"
#include "topomgr/io/detail/text_file.hpp"

namespace topomgr {
/// Our own format, in JSON, which docs/clusters.md describes.
bool is_machine_file(const TextFile& file);
MachinePlan read_machine_file(const TextFile& file);
std::string format_machine_file(const MachinePlan& plan);
} // namespace topomgr
