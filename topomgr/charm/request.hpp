#pragma once
#include "topomgr/charm/TopoManager.h"
#include "topomgr/charm/machine.hpp"

#include <optional>

namespace topomgr::charm {
/// What a process has said about its job.
struct Request {
    std::optional<topomgr::TopoManager> installed;
    int installed_process = 0;
    std::optional<TopoManager_Runtime> runtime;
    // A runtime overrides these two.
    int pe_limit = 0;
    int threads = 1;

    [[nodiscard]] Pes pes() const;
    /// Throws where neither the runtime, the installed job nor a launcher tells it.
    [[nodiscard]] int own_process(int process_count) const;
    /// Empty if they are equal.
    [[nodiscard]] std::vector<int> partition_sizes(int parts) const;
};
} // namespace topomgr::charm
