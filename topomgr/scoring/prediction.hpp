#pragma once
#include "topomgr/cost.hpp"
#include "topomgr/scoring/limit.hpp"
#include "topomgr/scoring/step.hpp"
#include "topomgr/timing.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace topomgr {
/// The link, network interface or link inside a node that is busy for longest.
struct Bottleneck {
    /// With the payload bandwidth and the latency that the model gives it.
    Step step;
    std::int64_t bytes = 0;
    /// Where this is far below the phase's time, overheads, latency or a node's copying limit it.
    double busy_seconds = 0;
    std::int64_t message_count = 0;
    /// The messages that cross it, between tasks, largest first. Of a large all-to-all, a sample.
    std::vector<Edge> messages = {};
};

struct PhaseTime {
    std::string name;
    /// Its repeats included, and as if nothing overlapped it.
    double seconds = 0;
    Limit limited_by = Limit::overhead;
};

struct Prediction {
    double seconds = 0;
    /// What most of that goes to.
    Limit limited_by = Limit::overhead;
    std::vector<PhaseTime> phases;
    /// Of one repeat of the longest exchange; empty if it crosses nothing of limited bandwidth.
    std::optional<Bottleneck> bottleneck;
    /// The parameters behind what limits it whose values are only assumed.
    std::vector<std::string> assumed = {};
};

/// Each costs more than the one before, and includes it.
enum class Detail { hops, links, time };

/// What `eval` says of one placement.
struct Score {
    int tasks = 0;
    HopCost hops;
    std::optional<LinkCost> links = {};
    std::optional<Prediction> time = {};
};

TOPOMGR_API Score score_placement(const Pattern& pattern, const Allocation& allocation,
                                  const Mapping& mapping, const TimeModel& model, Detail detail);
/// As predict_seconds(), with what limits it.
PhaseTime time_placement(const Pattern& pattern, const Allocation& allocation, const Mapping& mapping,
                         const TimeModel& model);
/// The same before flows share resources fairly, which takes most of the effort and can only add time.
double unshared_seconds(const Pattern& pattern, const Allocation& allocation, const Mapping& mapping,
                        const TimeModel& model);
/// Bytes on every link, indexed by LinkId.
TOPOMGR_API std::vector<std::int64_t> link_loads(const Pattern& pattern, const Allocation& allocation,
                                                 const Mapping& mapping, const TimeModel& model);
/// The time of the whole, from that of each phase, if strands do not slow each other.
double seconds_in_order(const Pattern& pattern, std::span<const double> phase_seconds);
} // namespace topomgr
