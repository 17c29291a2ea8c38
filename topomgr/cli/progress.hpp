#pragma once
#include "topomgr/job/options.hpp"

namespace topomgr::cli {
/// What the settings ask of the mapper. If standard error is a terminal, the search shows one line there once
/// a second has passed, which is erased when the last copy of the result is destroyed.
MapOptions search_with_progress(const Settings& settings);
} // namespace topomgr::cli
