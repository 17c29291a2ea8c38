#include "platforms/node/probe/probe.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/polling.hpp"

namespace topomgr::cli {
namespace {
bool should_poll(const ProbeResult& result, double kernel_seconds) {
    return kernel_seconds <= result.poll_up_to().value_or(-1);
}

Json describe_trips(const RoundTrips& trips) {
    return trips.samples == 0 ? Json()
                              : Json{{"median", trips.median},
                                     {"percentile_99", trips.percentile_99},
                                     {"samples", trips.samples}};
}

Json describe_probe(const ProbeResult& result, double kernel_seconds) {
    Json rows = Json::array();
    for (const ProbeRow& row : result.rows) {
        rows.push_back({{"numa", row.numa},
                        {"cpu", row.cpu},
                        {"launch", describe_trips(row.launch)},
                        {"flag", describe_trips(row.flag)}});
    }
    return {{"runtime", result.runtime},
            {"model", result.model},
            {"id", or_null(result.id)},
            {"numa", or_null(result.numa)},
            {"watchdog", or_null(result.watchdog)},
            {"no_flag_because", or_null(result.no_flag_because)},
            {"rows", rows},
            {"polling_cpu", result.best_row().cpu},
            {"poll_up_to", or_null(result.poll_up_to())},
            {"kernel_seconds", kernel_seconds},
            {"advice", should_poll(result, kernel_seconds) ? "poll" : "launch"}};
}

void print_probe(const ProbeResult& result, double kernel_seconds) {
    print_line("{} through {}; display watchdog: {}", result.model, result.runtime,
               !result.watchdog   ? "not reported"
               : *result.watchdog ? "yes"
                                  : "none");
    Table rows{{"from NUMA node", "cpu", "launch", "99%", "flag", "99%"}};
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
    print_line("For a kernel of {}, {}: {}.", with_unit(kernel_seconds, "s"),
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
        arguments.integer("--device", "Its number in CUDA, or else in OpenCL (default: 0)", options.device);
        arguments.real("--kernel-us", "MICROSECONDS", "The length of your kernel (default: 10)", kernel_us,
                       1e9);
        arguments.integer("--samples", "Round trips of each kind (default: 2000)", options.samples, 1,
                          10'000'000);
        arguments.real("--time-limit", "SECONDS", "When the host and the kernel both give up (default: 2)",
                       options.time_limit, 600);
        declare_json(arguments, json);
    }

    int run(const Settings& /*settings*/) override {
        const ProbeResult result = probe_device(options);
        json ? print_json(describe_probe(result, kernel_us / 1e6)) : print_probe(result, kernel_us / 1e6);
        return 0;
    }

    ProbeOptions options;
    double kernel_us = 10;
    bool json = false;
};

const bool has_probe = register_command<Probe>({
    .order = 130,
    .name = "probe",
    .summary = "Time a kernel launch against a polled flag, from each NUMA node",
    .details = "It runs on one of this node's devices, through CUDA or else OpenCL, and says which of the "
               "two suits a kernel of your length.",
    .example = "topomgr probe --kernel-us 50",
});
} // namespace
} // namespace topomgr::cli
