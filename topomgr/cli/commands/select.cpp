#include "topomgr/cli/command.hpp"
#include "topomgr/cli/destination.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/cli/score.hpp"
#include "topomgr/io/hosts/allocation_file.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/queries/selection.hpp"
#include "topomgr/support/host_names.hpp"

#include <fmt/format.h>

namespace topomgr::cli {
namespace {
struct Select final : Command {
    void declare(Arguments& arguments) override {
        arguments.integer("--nodes", "How many of the nodes in --hosts, or in the job, to pick", count, 1);
        arguments.choice("--format", {"hostlist", "hostfile"}, "One folded list, or a host on each line",
                         format);
        output.declare(arguments);
        declare_json(arguments, json);
    }

    int run(const Settings& settings) override {
        if (count == 0) {
            throw UsageError("say how many nodes to pick with --nodes N");
        }
        const Job job(settings, Job::Depth::nodes);
        const Allocation& free_nodes = job.allocation();
        const Selection selection = select_compact_nodes(free_nodes, count);
        const bool is_optimal = selection.is_optimal && job.knows_network();
        std::vector<std::string> hosts;
        for (const int node : selection.nodes) {
            hosts.push_back(json && !output.is_file() ? free_nodes.host(node)
                                                      : launchable_host(free_nodes.host(node)));
        }
        if (output.is_file() || !json) {
            output.write(format == "hostfile"
                             ? fmt::format("{}{}\n", needs_hostfile_mark(hosts) ? hostfile_mark : "",
                                           fmt::join(hosts, "\n"))
                             : fold_hostlist(hosts) + '\n');
        }
        if (json) {
            print_json({{"hosts", hosts},
                        {"hostlist", fold_hostlist(hosts)},
                        {"mean_hops", selection.mean_hops},
                        {"optimal", is_optimal}});
        } else {
            print_note("{} of {}, {:.3g} {} apart on average{}", with_thousands(count),
                       counted(free_nodes.node_count(), "node"), selection.mean_hops,
                       selection.mean_hops == 1 ? "hop" : "hops", is_optimal ? " (optimal)" : "");
        }
        print_doubts(job);
        return 0;
    }

    int count = 0;
    std::string format = "hostlist";
    Destination output;
    bool json = false;
};

const bool has_select = register_command<Select>({
    .order = 100,
    .name = "select",
    .summary = "Pick the most compact of the free nodes",
    .details = "They are those with the least mean distance between them.",
    .example = "topomgr select --machine fattree:16x8 --hosts '[0-9,20-47]' --nodes 16",
});
} // namespace
} // namespace topomgr::cli
