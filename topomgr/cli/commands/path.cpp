#include "topomgr/path.hpp"

#include "topomgr/cli/command.hpp"
#include "topomgr/cli/output.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace topomgr::cli {
namespace {
Json describe(const Path& path, std::int64_t bytes) {
    Json steps = Json::array();
    const auto if_known = [](bool known, const auto& value) { return known ? Json(value) : Json(); };
    for (const Step& step : path.steps) {
        steps.push_back({{"kind", step.kind},
                         {"from", step.from},
                         {"to", step.to},
                         {"axis", if_known(!step.axis.empty(), step.axis)},
                         {"medium", if_known(!step.medium.empty(), step.medium)},
                         {"bandwidth", if_known(step.bandwidth > 0, step.bandwidth)},
                         {"latency", if_known(step.latency > 0, step.latency)},
                         {"assumed", step.assumed}});
    }
    return {{"hops", path.hops},
            {"inside_hops", path.inside_hops},
            {"seconds", path.seconds(bytes)},
            {"steps", steps}};
}

void print_text(const Path& path, std::int64_t bytes) {
    std::vector<std::vector<std::string>> rows{{"step", "from", "to", "axis", "medium", "bandwidth"}};
    for (const Step& step : path.steps) {
        rows.push_back({step.kind, step.from, step.to, step.axis, step.medium,
                        step.bandwidth > 0 ? with_unit(step.bandwidth, "B/s") : "",
                        step.assumed ? "(assumed)" : ""});
    }
    print_table(rows);
    fmt::print("{} hops, {} inside hops; {} bytes spend {} on these links\n", path.hops, path.inside_hops,
               with_thousands(bytes), with_unit(path.seconds(bytes), "s"));
}

struct PathCommand final : Command {
    void declare(Arguments& arguments) override {
        arguments.text("A", "", "A rank, or a host name (host:412 if it is a number)", from);
        arguments.text("B", "", "Likewise", to);
        arguments.integer("--bytes", "The size of the message to time (default: 0)", bytes, 0, INT64_MAX);
    }

    int run(const Context& context) override {
        const Path path = path_between(make_topo_manager(context.job), from, to);
        context.json ? print_json(describe(path, bytes)) : print_text(path, bytes);
        return 0;
    }

    std::string from;
    std::string to;
    std::int64_t bytes = 0;
};

const bool registered =
    register_command<PathCommand>(30, "path", "List every step between two ranks or hosts");
} // namespace
} // namespace topomgr::cli
