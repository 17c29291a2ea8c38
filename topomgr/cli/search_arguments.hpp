#pragma once
#include "topomgr/cli/arguments.hpp"
#include "topomgr/cli/workload.hpp"
#include "topomgr/mapper.hpp"

namespace topomgr::cli {
/// The options that steer the mapper.
struct SearchArguments {
    void declare(Arguments& arguments);
    /// Shows its progress if standard error is a terminal.
    [[nodiscard]] Mapping find_mapping(const Workload& workload) const;

    MapOptions options;
};
} // namespace topomgr::cli
