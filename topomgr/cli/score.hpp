#pragma once
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/cost.hpp"

#include <optional>

namespace topomgr::cli {
/// The placement that the job has now: --mapping, or else the launcher's order.
Mapping current_mapping(const JobOptions& job, const Allocation& allocation, const TaskGraph& graph);

/// What `eval` says of one placement.
struct Score {
    /// Following every route costs more than the rest, so it is optional.
    Score(const TaskGraph& graph, const Allocation& allocation, const Mapping& mapping, bool with_links);

    int tasks;
    HopCost hops;
    std::optional<LinkCost> links;
};

/// Needs a score with links.
Json describe(const Score& score, const Network& network, std::int64_t lower_bound);
/// A label and a value for each figure.
std::vector<std::vector<std::string>> score_rows(const Score& score);
} // namespace topomgr::cli
