#pragma once
#include "mappers/base/problem.hpp"
#include "mappers/base/runner.hpp"
#include "mappers/portfolio/race.hpp"

namespace topomgr {
/// Valid mappings from the search and from elsewhere, and the choice among them by the exact measure.
class Finalists {
public:
    /// The arguments must outlive it. `guide` has the pairs that improvements go by, or none.
    Finalists(const Pattern& pattern, const TaskGraph& guide, const Allocation& allocation,
              const Metric& metric, const MapOptions& options, Runner& runner);

    /// One from outside the search, which the result must be no worse than. These come first.
    void add_given(Mapping mapping);
    /// Throws InputError if it breaks capacity.
    void add(Labels slot_of);
    /// One that competes by time alone.
    void add_alternative(Labels slot_of);
    /// Whether the ranks send from GPUs.
    [[nodiscard]] bool has_gpus() const;
    [[nodiscard]] bool empty() const { return mappings_.empty(); }
    /// What the objective says of these slots; less is better.
    [[nodiscard]] double measure(const Labels& slot_of) const;

    /// Improves the best by hop-bytes for the objective, and arranges its nodes. Folded grids and dealt lines
    /// load links evenly already, and so get less of that effort.
    Labels best(bool is_regular);

private:
    [[nodiscard]] Mapping checked(Labels slot_of) const;
    [[nodiscard]] Score score(const Mapping& mapping, Detail detail) const;
    [[nodiscard]] long double hops_and_migration(const Mapping& mapping) const;
    template <class Measure>
    [[nodiscard]] Mapping least(Measure measure) const;
    std::vector<Mapping> relieved(const Mapping& start, Objective objective, Effort effort);
    Mapping arranged_inside(const Mapping& mapping);
    void enter_relieved(Race& race, const Mapping& fewest_hops, Limit limit, Effort effort);
    Mapping fastest(const Mapping& fewest_hops, Effort effort);

    const Pattern& pattern_;
    const TaskGraph& guide_;
    const Allocation& allocation_;
    const Metric& metric_;
    const MapOptions& options_;
    Runner& runner_;
    TimeModel model_;
    std::vector<Mapping> mappings_;
    std::vector<Mapping> alternatives_;
    std::size_t given_count_ = 0;
};
} // namespace topomgr
