#include "topomgr/cli/command.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/io/hostlist.hpp"
#include "topomgr/selection.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace topomgr::cli {
namespace {
struct Select final : Command {
    void declare(Arguments& arguments) override {
        arguments.integer("--nodes", "How many of the nodes in --hosts, or in the job, to pick", count, 1);
        arguments.choice("--format", {"hostlist", "lines"}, "One folded list, or a host on each line",
                         format);
    }

    int run(const Context& context) override {
        if (count == 0) {
            throw UsageError("say how many nodes to pick with --nodes N");
        }
        const Allocation free_nodes = allocate_nodes(context.job);
        const Selection selection = select_compact_nodes(free_nodes, static_cast<int>(count));
        std::vector<std::string> hosts;
        for (const int node : selection.nodes) {
            hosts.push_back(free_nodes.host(node));
        }
        if (context.json) {
            print_json({{"hosts", hosts},
                        {"hostlist", fold_hostlist(hosts)},
                        {"mean_hops", selection.mean_hops},
                        {"optimal", selection.is_optimal}});
            return 0;
        }
        format == "lines" ? fmt::print("{}\n", fmt::join(hosts, "\n"))
                          : fmt::print("{}\n", fold_hostlist(hosts));
        fmt::print(stderr, "{} of {} nodes, {:.3g} hops apart on average{}\n", with_thousands(count),
                   with_thousands(free_nodes.node_count()), selection.mean_hops,
                   selection.is_optimal ? " (optimal)" : "");
        return 0;
    }

    std::int64_t count = 0;
    std::string format = "hostlist";
};

const bool registered = register_command<Select>(70, "select", "Pick the most compact of the free nodes");
} // namespace
} // namespace topomgr::cli
