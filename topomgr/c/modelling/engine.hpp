#pragma once
#include "topomgr/c/detail/answers.hpp"
#include "topomgr/job/engine.hpp"

struct topomgr_traffic {
    topomgr::Pattern pattern;
};

namespace topomgr::c {
Job engine_of(const topomgr_job* job);
topomgr_job handle_of(const Job& engine, const JobOptions& options);
/// With the options for the traffic and the search too.
Settings all_settings(const topomgr_options* options);
} // namespace topomgr::c
