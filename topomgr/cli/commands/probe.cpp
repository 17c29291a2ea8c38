#include "topomgr/cli/command.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/polling.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace topomgr::cli {
namespace {
bool should_poll(const ProbeResult& result, double kernel_seconds) {
    return kernel_seconds <= result.poll_up_to().value_or(-1);
}

Json describe(const RoundTrips& trips) {
    return trips.samples == 0 ? Json()
                              : Json{{"median", trips.median},
                                     {"percentile_99", trips.percentile_99},
                                     {"samples", trips.samples}};
}

Json describe(const ProbeResult& result, double kernel_seconds) {
    const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
    Json rows = Json::array();
    for (const ProbeRow& row : result.rows) {
        rows.push_back({{"numa", row.numa},
                        {"cpu", row.cpu},
                        {"launch", describe(row.launch)},
                        {"flag", describe(row.flag)}});
    }
    return {{"runtime", result.runtime},
            {"model", result.model},
            {"id", result.id.empty() ? Json() : Json(result.id)},
            {"numa", or_null(result.numa)},
            {"watchdog", or_null(result.watchdog)},
            {"no_flag_because", result.no_flag_because.empty() ? Json() : Json(result.no_flag_because)},
            {"rows", rows},
            {"polling_cpu", result.best_row().cpu},
            {"poll_up_to", or_null(result.poll_up_to())},
            {"kernel_seconds", kernel_seconds},
            {"advice", should_poll(result, kernel_seconds) ? "poll" : "launch"}};
}

void print_text(const ProbeResult& result, double kernel_seconds) {
    fmt::print("{} through {}; display watchdog: {}\n", result.model, result.runtime,
               !result.watchdog   ? "not reported"
               : *result.watchdog ? "yes"
                                  : "none");
    std::vector<std::vector<std::string>> rows{{"from NUMA node", "cpu", "launch", "99%", "flag", "99%"}};
    for (const ProbeRow& row : result.rows) {
        auto& cells = rows.emplace_back(std::vector{std::to_string(row.numa), std::to_string(row.cpu)});
        for (const RoundTrips& trips : {row.launch, row.flag}) {
            for (const double seconds : {trips.median, trips.percentile_99}) {
                cells.push_back(trips.samples > 0 ? with_unit(seconds, "s") : "-");
            }
        }
    }
    print_table(rows);
    const std::optional<double> longest = result.poll_up_to();
    fmt::print("For a kernel of {}, {}: {}.\n", with_unit(kernel_seconds, "s"),
               should_poll(result, kernel_seconds)
                   ? fmt::format("poll a flag from CPU {}", result.best_row().cpu)
                   : "launch it each time",
               longest ? "a flag saves a tenth or more for kernels up to " + with_unit(*longest, "s")
               : !result.no_flag_because.empty() ? result.no_flag_because
               : result.watchdog == true         ? "the watchdog would end a resident kernel"
                                                 : "a flag saves too little here");
}

struct Probe final : Command {
    void declare(Arguments& arguments) override {
        arguments.integer("--device", "Its number in OpenCL, GPUs first (default: 0)", device);
        arguments.real("--kernel-us", "The length of your kernel, in microseconds (default: 10)", kernel_us);
        arguments.integer("--samples", "Round trips of each kind (default: 2000)", samples, 1, 10'000'000);
        arguments.real("--time-limit",
                       "Seconds after which the host and the kernel both give up (default: 2)",
                       options.time_limit);
    }

    int run(const Context& context) override {
        options.device = static_cast<int>(device);
        options.samples = static_cast<int>(samples);
        const ProbeResult result = probe_device(options);
        context.json ? print_json(describe(result, kernel_us * 1e-6)) : print_text(result, kernel_us * 1e-6);
        return 0;
    }

    ProbeOptions options;
    std::int64_t device = 0;
    std::int64_t samples = ProbeOptions().samples;
    double kernel_us = 10;
};

const bool registered =
    register_command<Probe>(85, "probe", "Time a kernel launch against a polled flag, from each NUMA node");
} // namespace
} // namespace topomgr::cli
