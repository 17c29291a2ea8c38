#pragma once
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/cost.hpp"
#include "topomgr/timing.hpp"

#include <optional>

namespace topomgr::cli {
/// The placement that the job has now: --mapping, or else the launcher's order.
Mapping current_mapping(const JobOptions& job, const Allocation& allocation, const TaskGraph& graph);

/// What `eval` says of one placement.
struct Score {
    /// Following every route costs more than the rest, so it is optional. Without a `model` (see
    /// make_time_model()) the network's default parameters apply.
    Score(const Pattern& traffic, const Allocation& allocation, const Mapping& mapping, bool with_links,
          const std::optional<TimeModel>& model = {});

    int tasks;
    HopCost hops;
    std::optional<LinkCost> links;
    /// Runs the time model, which costs more again.
    std::function<Prediction()> predict;
};

/// Needs a score with links. Includes the predicted time.
Json describe(const Score& score, const Network& network, std::int64_t lower_bound);
Json describe(const Step& step);
/// A label and a value for each figure but the predicted time.
std::vector<std::vector<std::string>> score_rows(const Score& score);
} // namespace topomgr::cli
