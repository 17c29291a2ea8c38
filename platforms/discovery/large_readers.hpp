#pragma once
#include "platforms/descriptions/cray/cray_files.hpp"
#include "platforms/descriptions/site_table/site_table.hpp"
#include "platforms/descriptions/slurm/slurm.hpp"

namespace topomgr {
/// The readers that bring a large parser with them: YAML's, or that of tables.
struct LargeReaders {
    decltype(&read_slurm_yaml) slurm_yaml;
    decltype(&read_place_table) place_table;
    decltype(&read_site_table) site_table;
};
} // namespace topomgr

/// The query library replaces this with a call into the whole library, and so holds none of them. If it
/// cannot load that, it blames `file`.
extern "C" TOPOMGR_API const topomgr::LargeReaders*
topomgr_private_large_readers(const topomgr::TextFile& file);
