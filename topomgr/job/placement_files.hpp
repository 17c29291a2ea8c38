#pragma once
#include "topomgr/job/engine.hpp"

namespace topomgr {
/// A job's placement, in one of placement_formats().
struct TOPOMGR_API PlacementFiles {
    /// `slots` records its job if `is_stored` or the job has layouts, and is otherwise bare numbers.
    PlacementFiles(const Job& job, std::string_view format, bool is_stored);

    /// Throws UsageError if the format would lose what the options ask for, and there is no file to put a
    /// companion beside.
    static void require_nothing_lost(const Job& job, std::string_view format, bool has_path);
    /// How the companion of the file at `path` is used.
    static std::string advice(const Job& job, const std::string& path);
    static std::string companion_path(const std::string& path) { return path + ".slots"; }

    std::string text;
    /// A `slots` file for `bind`; empty unless the format loses cores, devices or the order inside nodes.
    std::string companion;
};
} // namespace topomgr
