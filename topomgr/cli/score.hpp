#pragma once
#include "topomgr/cli/output.hpp"
#include "topomgr/job/engine.hpp"

#include <optional>

namespace topomgr::cli {
/// Needs a score in full detail.
Json describe_score(const Score& score, const Network& network, std::int64_t lower_bound);
Json describe_step(const Step& step);
/// A label and a value for each figure that the score has, hop-bytes first.
Table score_rows(const Score& score);
} // namespace topomgr::cli
