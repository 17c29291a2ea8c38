#include "topomgr/job/placement_files.hpp"

#include "platforms/launch/launch.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/job/slots_record.hpp"

#include <fmt/core.h>

namespace topomgr {
namespace {
/// An order of nodes says nothing of their inside, and its launcher gives each local rank the slot of its
/// number.
bool loses_options(const Job& job, std::string_view format) {
    return format == "rankfile"
               ? !fits_rankfile(job.settings())
               : format != "slots" && format != "nodes" && !binding_options(job.settings()).empty();
}

std::string recorded_slots(const Job& job) {
    return format_slots_record(job.settings(), job.allocation()) +
           format_placement("slots", job.allocation(), job.placement());
}
} // namespace

PlacementFiles::PlacementFiles(const Job& job, std::string_view format, bool is_stored) {
    const bool has_layouts = job.allocation().inside(0) != nullptr;
    text = format == "slots" && (is_stored || has_layouts)
               ? recorded_slots(job)
               : format_placement(format, job.allocation(), job.placement());
    if (loses_options(job, format) ||
        (format == "hostfile" && has_layouts && !places_follow_ranks(job.allocation(), job.placement()))) {
        companion = recorded_slots(job);
    }
}

void PlacementFiles::require_nothing_lost(const Job& job, std::string_view format, bool has_path) {
    if (!has_path && loses_options(job, format)) {
        throw UsageError(fmt::format(
            "the {} format cannot hold {}; write it to a file, and one for topomgr bind is written beside it",
            format, binding_options(job.settings())));
    }
}

std::string PlacementFiles::advice(const Job& job, const std::string& path) {
    const std::string options = binding_options(job.settings());
    return fmt::format("{} cannot hold the ranks' places inside their nodes. Start each rank, with the same "
                       "hosts and layout, through: topomgr bind --mapping {} {}-- PROGRAM",
                       path, companion_path(path), options.empty() ? "" : options + " ");
}
} // namespace topomgr
