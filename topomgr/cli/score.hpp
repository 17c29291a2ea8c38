#pragma once
#include "topomgr/cli/output.hpp"
#include "topomgr/job/engine.hpp"
#include "topomgr/scoring/verdict.hpp"

#include <optional>

namespace topomgr::cli {
/// Needs a score in full detail.
Json describe_score(const Score& score, const Job& job, const Bounds& bounds);
Json describe_step(const Step& step);
Json describe_verdict(const Verdict& verdict);
/// A label and a value for each figure that the score has, hop-bytes first.
Table score_rows(const Score& score);
/// To standard error.
void print_doubts(const Job& job);
/// On standard error.
void print_verdict(const Verdict& verdict);
} // namespace topomgr::cli
