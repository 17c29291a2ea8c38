#include "topomgr/scoring/path.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/cli/score.hpp"

namespace topomgr::cli {
namespace {
Json describe_path(const Path& path, std::int64_t bytes) {
    const MessageTime& time = path.time;
    Json steps = Json::array();
    for (const Step& step : path.steps) {
        steps.push_back(describe_step(step));
    }
    return {{"hops", path.hops},
            {"inside_hops", path.inside_hops},
            {"seconds", time.seconds},
            {"overhead", time.overhead},
            {"latency", time.latency},
            {"transfer", time.transfer},
            {"bandwidth", time.bandwidth},
            {"limiting_step", path.limiting_step >= 0 ? Json(path.limiting_step) : Json()},
            {"bottleneck_bandwidth", positive_or_null(path.bottleneck())},
            {"connection", or_null(path.connection)},
            {"scif", path.scif ? Json{{"from", path.scif->from}, {"to", path.scif->to}} : Json()},
            {"smpt_entries", path.smpt_entries(bytes)},
            {"steps", steps}};
}

void print_path(const Path& path, std::int64_t bytes) {
    const MessageTime& time = path.time;
    Table rows{{"step", "from", "to", "axis", "medium", "bandwidth"}};
    for (const Step& step : path.steps) {
        rows.push_back({step.kind, step.from, step.to, step.axis, step.medium,
                        step.bandwidth > 0 ? with_unit(step.bandwidth, "B/s") : "",
                        step.assumed ? "(assumed)" : ""});
    }
    print_table(rows);
    if (!path.connection.empty()) {
        print_line("connection: {}", path.connection);
    }
    if (path.scif) {
        print_line("SCIF node {} to SCIF node {}", path.scif->from, path.scif->to);
    }
    if (path.smpt_entries(bytes) > 0) {
        print_line("SMPT entries needed: {} of 32", path.smpt_entries(bytes));
    }
    print_line("{}, {}", counted(path.hops, "hop"), counted(path.inside_hops, "inside hop"));
    print_line("{} {} {}: {} of overhead, {} of latency and {} at {}", counted(bytes, "byte"),
               bytes == 1 ? "takes" : "take", with_unit(time.seconds, "s"), with_unit(time.overhead, "s"),
               with_unit(time.latency, "s"), with_unit(time.transfer, "s"), with_unit(time.bandwidth, "B/s"));
}

struct PathCommand final : Command {
    void declare(Arguments& arguments) override {
        arguments.text("A", "END",
                       "A rank, a host (host:412 if it is a number), a device (gpu0, HOST/mlx5_0), RANK/cpu, "
                       "RANK/gpu or RANK/nic",
                       from);
        arguments.text("B", "END", "The other end, likewise", to);
        arguments.integer("--bytes", "The size of the message to time (default: 0)", bytes);
        declare_json(arguments, json);
    }

    int run(const Settings& settings) override {
        const Job job(settings);
        const Path path = Paths(job.ranks(), job.model()).between(from, to, bytes);
        json ? print_json(describe_path(path, bytes)) : print_path(path, bytes);
        print_doubts(job);
        return 0;
    }

    std::string from;
    std::string to;
    std::int64_t bytes = 0;
    bool json = false;
};

const bool has_path = register_command<PathCommand>({
    .order = 30,
    .name = "path",
    .summary = "List every step between two ranks, hosts or devices",
    .details = "It also predicts the time of a message that takes that way alone.",
    .example = "topomgr path 0 100 --machine torus:8x8x8 --bytes 65536",
});
} // namespace
} // namespace topomgr::cli
