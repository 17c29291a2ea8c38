#pragma once
#include "topomgr/job.hpp"
#include "topomgr/mapper.hpp"
#include "topomgr/pattern.hpp"
#include "topomgr/support/settings.hpp"

#include <span>

namespace topomgr {
/// Every option that more than one command or front end takes.
TOPOMGR_API std::span<const Option> option_table();

/// With the options that the TOPOMGR_ variables give.
TOPOMGR_API Settings settings_from(Environment environment = Environment::of_process());
/// With just these options, in this process's environment.
TOPOMGR_API Settings settings_from(const JobOptions& options);

/// What the traffic options describe. A UsageError unless they name exactly one source.
TOPOMGR_API Pattern load_traffic(const Settings& settings);
/// What the search options ask for. It uses every core unless they say otherwise.
TOPOMGR_API MapOptions search_options(const Settings& settings);
/// Keeps a search to the placements that a file of this format can hold.
TOPOMGR_API void keep_to_format(std::string_view format, MapOptions& search);
} // namespace topomgr
