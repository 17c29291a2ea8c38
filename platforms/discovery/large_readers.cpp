#include "platforms/discovery/large_readers.hpp"

[[gnu::weak]] const topomgr::LargeReaders* topomgr_private_large_readers(const topomgr::TextFile& /*file*/) {
    using namespace topomgr;
    static constexpr LargeReaders readers{read_slurm_yaml, read_place_table, read_site_table};
    return &readers;
}
