#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace topomgr {
struct Flow {
    double bytes = 0;
    /// When its first byte may move.
    double start = 0;
    /// Its claim on a busy resource, relative to other flows'.
    double weight = 1;
    /// Bytes per second when nothing is in its way; may be infinite.
    double top_rate = 0;
};

/// That `fraction` of a flow's bytes crosses a resource.
struct Use {
    std::int32_t index = 0;
    float fraction = 1;
};

/// Flows that share resources by weighted max-min fairness, and share them anew as flows finish.
class FairShare {
public:
    /// Returns its index.
    int add_resource(double bandwidth);
    /// Each use's index is a resource's.
    void add_flow(Flow flow, std::span<const Use> uses);

    [[nodiscard]] double bandwidth(int resource) const { return resources_[resource].bandwidth; }
    [[nodiscard]] double load(int resource) const { return resources_[resource].load; }
    /// The one with the most load for its bandwidth, and of those the last to open; -1 if none limits
    /// anything.
    [[nodiscard]] int busiest() const;
    /// When the last flow ends. Never less than the busiest resource or the slowest flow alone needs, and
    /// just that if the flows' routes were too many to keep.
    [[nodiscard]] double finish_time() const;

private:
    struct Resource {
        double bandwidth;
        double load;
        /// The start of its earliest flow.
        double opens;
    };
    class Simulation;

    std::vector<Resource> resources_;
    std::vector<Flow> flows_;
    /// Flow f's uses end at ends_[f].
    std::vector<std::int32_t> ends_;
    std::vector<Use> uses_;
    double slowest_alone_ = 0;
    bool complete_ = true;
};
} // namespace topomgr
