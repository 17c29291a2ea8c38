#include "mappers/portfolio/race.hpp"

#include <algorithm>

namespace topomgr {
const PhaseTime& Race::enter(const Mapping& mapping) {
    for (const Entrant& entrant : entrants_) {
        if (std::ranges::equal(entrant.mapping.slots(), mapping.slots())) {
            return entrant.time;
        }
    }
    entrants_.push_back({mapping, time_placement(pattern_, allocation_, mapping, model_)});
    return entrants_.back().time;
}

void Race::enter_as_limit(const Mapping& mapping) {
    limit_ = std::min(limit_, enter(mapping).seconds);
}

double Race::least_seconds_of(const Mapping& mapping) const {
    return unshared_seconds(pattern_, allocation_, mapping, model_);
}

const Race::Entrant& Race::quickest() const {
    return *std::ranges::min_element(entrants_, {}, [](const Entrant& each) { return each.time.seconds; });
}

std::vector<Mapping> Race::leaders() const {
    // The model is no more exact than this.
    constexpr double same_time = 0.005;
    const double most = std::min(limit_, quickest().time.seconds * (1 + same_time));
    std::vector<Mapping> mappings;
    for (const Entrant& entrant : entrants_) {
        if (entrant.time.seconds <= most) {
            mappings.push_back(entrant.mapping);
        }
    }
    return mappings;
}
} // namespace topomgr
