#include "topomgr/path.hpp"

#include "topomgr/cli/score.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace topomgr::cli {
namespace {
Json describe_path(const Path& path, std::int64_t bytes, const MessageTime& time) {
    Json steps = Json::array();
    for (const Step& step : path.steps) {
        steps.push_back(describe(step));
    }
    return {{"hops", path.hops},
            {"inside_hops", path.inside_hops},
            {"seconds", time.seconds},
            {"overhead", time.overhead},
            {"latency", time.latency},
            {"transfer", time.transfer},
            {"bandwidth", time.bandwidth},
            {"limiting_step", time.limiting_step >= 0 ? Json(time.limiting_step) : Json()},
            {"bottleneck", path.bottleneck() > 0 ? Json(path.bottleneck()) : Json()},
            {"connection", path.connection.empty() ? Json() : Json(path.connection)},
            {"scif", path.scif ? Json{{"from", path.scif->from}, {"to", path.scif->to}} : Json()},
            {"smpt_entries", path.smpt_entries(bytes)},
            {"steps", steps}};
}

void print_text(const Path& path, std::int64_t bytes, const MessageTime& time) {
    std::vector<std::vector<std::string>> rows{{"step", "from", "to", "axis", "medium", "bandwidth"}};
    for (const Step& step : path.steps) {
        rows.push_back({step.kind, step.from, step.to, step.axis, step.medium,
                        step.bandwidth > 0 ? with_unit(step.bandwidth, "B/s") : "",
                        step.assumed ? "(assumed)" : ""});
    }
    print_table(rows);
    if (!path.connection.empty()) {
        fmt::print("connection: {}\n", path.connection);
    }
    if (path.scif) {
        fmt::print("SCIF node {} to SCIF node {}\n", path.scif->from, path.scif->to);
    }
    if (path.smpt_entries(bytes) > 0) {
        fmt::print("SMPT entries needed: {} of 32\n", path.smpt_entries(bytes));
    }
    fmt::print("{} hops, {} inside hops\n{} bytes take {}: {} of overhead, {} of latency and {} at {}\n",
               path.hops, path.inside_hops, with_thousands(bytes), with_unit(time.seconds, "s"),
               with_unit(time.overhead, "s"), with_unit(time.latency, "s"), with_unit(time.transfer, "s"),
               with_unit(time.bandwidth, "B/s"));
}

struct PathCommand final : Command {
    void declare(Arguments& arguments) override {
        arguments.text(
            "A", "",
            "A rank, a host (host:412 if it is a number), a device (gpu0, HOST/mlx5_0), RANK/gpu or RANK/nic",
            from);
        arguments.text("B", "", "Likewise", to);
        arguments.integer("--bytes", "The size of the message to time (default: 0)", bytes, 0, INT64_MAX);
    }

    int run(const Context& context) override {
        const TopoManager job = make_topo_manager(context.job);
        const Path path = path_between(job, from, to);
        const MessageTime time =
            predict_message(path, bytes, make_time_model(context.job, job.allocation().network()));
        context.json ? print_json(describe_path(path, bytes, time)) : print_text(path, bytes, time);
        return 0;
    }

    std::string from;
    std::string to;
    std::int64_t bytes = 0;
};

const bool registered =
    register_command<PathCommand>(30, "path", "List every step between two ranks, hosts or devices");
} // namespace
} // namespace topomgr::cli
