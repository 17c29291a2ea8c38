#pragma once
#include "topomgr/cli/output.hpp"
#include "topomgr/cli/workload.hpp"
#include "topomgr/cost.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/timing.hpp"

#include <optional>

namespace topomgr::cli {
/// Each costs more than the one before, and includes it.
enum class Detail { hops, links, time };

/// What `eval` says of one placement.
struct Score {
    Score(const Workload& workload, const Mapping& mapping, Detail detail);

    int tasks;
    HopCost hops;
    std::optional<LinkCost> links;
    std::optional<Prediction> time;
};

/// Needs a score in full detail.
Json describe_score(const Score& score, const Network& network, std::int64_t lower_bound);
Json describe_step(const Step& step);
/// A label and a value for each figure that the score has, hop-bytes first.
Table score_rows(const Score& score);
} // namespace topomgr::cli
