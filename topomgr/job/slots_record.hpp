#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/io/text/text_file.hpp"
#include "topomgr/support/settings.hpp"

#include <string>

// A slot's number means a host, cores and devices only in the job that it was chosen for.
namespace topomgr {
/// The comments that start a `slots` file of version 2.
std::string format_slots_record(const Settings& settings, const Allocation& allocation);

/// Throws InputError if the file records another job. A file that records none passes.
void require_recorded_job(const TextFile& file, const Settings& settings, const Allocation& allocation);

/// The options that decide a slot's cores and devices, as on a command line; empty if none is given.
TOPOMGR_API std::string binding_options(const Settings& settings);
} // namespace topomgr
