#pragma once
#include "mappers/base/problem.hpp"
#include "mappers/base/runner.hpp"
#include "topomgr/scoring/prediction.hpp"

namespace topomgr {
/// Valid mappings from the search and from elsewhere, and the choice among them by the exact measure.
class Finalists {
public:
    /// The arguments must outlive it.
    Finalists(const Pattern& pattern, const Allocation& allocation, const Metric& metric,
              const MapOptions& options, Runner& runner);

    /// One from outside the search, which the result must be no worse than. These come first.
    void add_given(Mapping mapping);
    /// Throws InputError if it breaks capacity.
    void add(Labels slot_of);
    [[nodiscard]] bool empty() const { return mappings_.empty(); }

    /// Improves the best by hop-bytes for the objective, and arranges its nodes. A folding loads links evenly
    /// already, and so gets less of that effort.
    Labels best(bool is_folded);

private:
    [[nodiscard]] Mapping checked(Labels slot_of) const;
    [[nodiscard]] Score score(const Mapping& mapping, Detail detail) const;
    [[nodiscard]] long double hops_and_migration(const Mapping& mapping) const;
    template <class Measure>
    [[nodiscard]] Mapping least(Measure measure) const;
    std::vector<Mapping> relieved(const Mapping& start, Effort effort);
    Mapping arranged_inside(const Mapping& mapping);
    Mapping fastest(const Mapping& fewest_hops, Effort effort);

    const Pattern& pattern_;
    const Allocation& allocation_;
    const Metric& metric_;
    const MapOptions& options_;
    Runner& runner_;
    TimeModel model_;
    std::vector<Mapping> mappings_;
    std::size_t given_count_ = 0;
};
} // namespace topomgr
