#include "topomgr/timing.hpp"

#include "topomgr/scoring/exchange.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <limits>

namespace topomgr {
MessageTime predict_message(const Path& path, std::int64_t bytes, const TimeModel& model) {
    if (bytes < 0) {
        fail("a message cannot have {} bytes", bytes);
    }
    const auto leaves_node = [](const Step& step) { return step.kind == "link" || step.kind == "injection"; };
    const auto first_outside = std::ranges::find_if(path.steps, leaves_node);
    const bool local = first_outside == path.steps.end();
    MessageTime time;
    time.overhead = model.value(local ? "local_overhead" : "overhead");
    time.bandwidth = model.value(local ? "local_bandwidth" : "injection_bandwidth");
    // Devices of one node move data between them without the copy that a core makes.
    if (local && path.bottleneck() > 0 && std::ranges::count(path.steps, "core", &Step::kind) < 2) {
        time.bandwidth = std::numeric_limits<double>::infinity();
    }
    if (!local && time.bandwidth < std::numeric_limits<double>::infinity()) {
        time.limiting_step = static_cast<int>(first_outside - path.steps.begin());
    }
    for (int index = 0; index < std::ssize(path.steps); ++index) {
        const Step& step = path.steps[index];
        const Link link{{}, {}, step.bandwidth, step.latency, step.axis, step.medium};
        const bool is_link = step.kind == "link";
        time.latency += is_link ? model.latency(link) : model.inside_latency(step.kind, step.latency);
        const double bandwidth =
            is_link ? model.bandwidth(link) : model.inside_bandwidth(step.kind, step.bandwidth);
        if (bandwidth < time.bandwidth) {
            time.bandwidth = bandwidth;
            time.limiting_step = index;
        }
    }
    time.transfer = static_cast<double>(bytes) / time.bandwidth;
    time.seconds = time.overhead + time.latency + time.transfer;
    return time;
}

Prediction predict_exchange(const Pattern& pattern, const Allocation& allocation, const Mapping& mapping,
                            const TimeModel& model) {
    Prediction prediction;
    std::unique_ptr<Exchange> slowest;
    for (const Phase& phase : pattern.phases()) {
        auto exchange = std::make_unique<Exchange>(phase.traffic, allocation, mapping, model);
        const double seconds = exchange->seconds() * static_cast<double>(phase.repeats);
        if (!slowest || seconds > prediction.phase_seconds[prediction.slowest_phase]) {
            prediction.slowest_phase = static_cast<int>(prediction.phase_seconds.size());
            slowest = std::move(exchange);
        }
        prediction.phase_seconds.push_back(seconds);
        prediction.seconds += seconds;
    }
    prediction.bottleneck = slowest->bottleneck();
    return prediction;
}

double predict_seconds(const Pattern& pattern, const Allocation& allocation, const Mapping& mapping,
                       const TimeModel& model) {
    double seconds = 0;
    for (const Phase& phase : pattern.phases()) {
        seconds += Exchange(phase.traffic, allocation, mapping, model).seconds() *
                   static_cast<double>(phase.repeats);
    }
    return seconds;
}
} // namespace topomgr
