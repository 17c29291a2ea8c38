#pragma once
#include "topomgr/scoring/prediction.hpp"

#include <deque>

namespace topomgr {
/// Mappings and their predicted times. Timing a large job takes as long as searching it, so none is timed
/// twice.
class Race {
public:
    struct Entrant {
        Mapping mapping;
        PhaseTime time;
    };

    /// The arguments must outlive it.
    Race(const Pattern& pattern, const Allocation& allocation, const TimeModel& model)
        : pattern_(pattern), allocation_(allocation), model_(model) {}

    const PhaseTime& enter(const Mapping& mapping);
    /// Enters one that the leaders must be no slower than.
    void enter_as_limit(const Mapping& mapping);
    /// A quicker figure that the mapping's time is never below: as if no flow held up another.
    [[nodiscard]] double least_seconds_of(const Mapping& mapping) const;

    /// These need an entrant. Of equals, the first.
    [[nodiscard]] const Entrant& quickest() const;
    /// Those that the model cannot tell from the quickest.
    [[nodiscard]] std::vector<Mapping> leaders() const;

private:
    const Pattern& pattern_;
    const Allocation& allocation_;
    const TimeModel& model_;
    std::deque<Entrant> entrants_;
    double limit_ = unlimited;
};
} // namespace topomgr
