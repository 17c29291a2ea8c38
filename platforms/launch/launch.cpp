#include "platforms/launch/launch.hpp"

#include "platforms/launch/shell_words.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/names.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace topomgr {
namespace {
bool is_nonzero(const std::string& value) {
    return !value.empty() && value != "0";
}

/// A rankfile holds cores and nothing else.
bool fits_rankfile(const Settings& job) {
    return !is_nonzero(job["gpus-per-rank"]) && !is_nonzero(job["ranks-per-gpu"]) && job["nics"].empty() &&
           job["nic-policy"].empty() && !is_nonzero(job["threads-per-rank"]) &&
           !is_nonzero(job["threads-per-core"]) && job["cpu-list"].empty() &&
           lower_case(job["binding"]) != "thread" && !leaves_policy_to_ranks(job);
}

bool is_open_mpi(LauncherKind launcher) {
    return launcher == LauncherKind::open_mpi_4 || launcher == LauncherKind::open_mpi_5;
}

/// Whether a launcher takes the word for its own even after the program's name. All begin another program at
/// ":", and Open MPI looks for a few of its options along the whole line.
bool is_claimed(LauncherKind launcher, std::string_view word) {
    if (!is_open_mpi(launcher) || !word.starts_with('-')) {
        return word == ":";
    }
    word = word.substr(0, word.find('=')).substr(word.starts_with("--") ? 2 : 1);
    constexpr std::array<std::string_view, 6> options{"am",      "tune",    "map-by",
                                                      "rank-by", "bind-to", "personality"};
    return word.ends_with("mca") || std::ranges::count(options, word) > 0;
}

/// In host files these are syntax: "host:4" gives slots, "user@host" a login, and "+n0" another host.
void require_plain_host(const std::string& host) {
    if (launchable_host(host).find_first_of(":@+") != host.npos) {
        fail("a launcher would not take {} for a host's name; use names without ':', '@' and '+'",
             quoted(host));
    }
}

class Planner {
public:
    Planner(const Settings& job, const Allocation& allocation, const Mapping& mapping,
            const LaunchOptions& options, std::filesystem::path folder)
        : job_(job), allocation_(allocation), mapping_(mapping), options_(options),
          folder_(std::move(folder)) {}

    Launch plan() {
        // Open MPI 5.0.11 refuses a rankfile with an absolute path, and the other launchers take one list of
        // cores for all nodes.
        const bool uses_rankfile =
            !options_.hosts_only && options_.launcher == LauncherKind::open_mpi_4 && fits_rankfile(job_);
        launch_.command = options_.launcher_words;
        add({"-n", std::to_string(mapping_.task_count())});
        uses_rankfile ? add_rankfile() : add_host_sequence();
        std::vector<std::string> program;
        if (!uses_rankfile && !options_.hosts_only) {
            turn_binding_off();
            program = binder_words();
        }
        program.insert(program.end(), options_.program.begin(), options_.program.end());
        add_program(program);
        if (!options_.record.empty()) {
            add_recording();
        }
        return std::move(launch_);
    }

private:
    void add(const std::vector<std::string>& words) {
        launch_.command.insert(launch_.command.end(), words.begin(), words.end());
    }
    std::string file(const char* name, std::string content) {
        return launch_.files.emplace(folder_ / name, std::move(content)).first->first.string();
    }
    std::string placement(const char* format) {
        return file(format, format_placement(format, allocation_, mapping_));
    }

    void add_rankfile() {
        std::string slots;
        for (int node = 0; node < allocation_.node_count(); ++node) {
            slots += fmt::format("{} slots={}\n", allocation_.host(node), allocation_.slots_on(node));
        }
        add({"--hostfile", file("nodes", slots), "--rankfile", placement("rankfile")});
    }

    void add_host_sequence() {
        switch (options_.launcher) {
        case LauncherKind::srun:
            launch_.environment["SLURM_HOSTFILE"] = placement("hostfile");
            return add({"--distribution=arbitrary"});
        case LauncherKind::hydra:
            return add_rank_map();
        case LauncherKind::intel_mpi: // its -f would drop the repeats
            return add({"-machinefile", placement("hostfile")});
        case LauncherKind::open_mpi_5:
            if (folder_.native().find(',') != std::string::npos) {
                fail("Open MPI 5 would split {} at its comma; name another folder with --launch-dir",
                     quoted(folder_.parent_path().native()));
            }
            [[fallthrough]];
        case LauncherKind::open_mpi_4:
            return add({"--hostfile", placement("hostfile"), "--map-by", "seq"});
        }
    }

    /// Hydra takes a host that comes up again in its file for another node. So each is listed once, and
    /// -rankmap, which old versions lack, is added where ranks do not fill them in that order.
    void add_rank_map() {
        std::vector<int> nodes;
        std::vector<int> ranks_on(allocation_.node_count(), 0);
        for (const int slot : mapping_.slots()) {
            if (ranks_on[allocation_.node_of(slot)]++ == 0) {
                nodes.push_back(allocation_.node_of(slot));
            }
        }
        // There Hydra starts its proxies with srun, which numbers them in the order of their hosts' names.
        if (job_.environment().find("SLURM_JOB_ID")) {
            std::ranges::sort(nodes, [&](int a, int b) {
                return in_natural_order(allocation_.host(a), allocation_.host(b));
            });
        }
        std::string hosts;
        std::vector<int> line_of_node(allocation_.node_count());
        for (int line = 0; line < std::ssize(nodes); ++line) {
            hosts += fmt::format("{}:{}\n", allocation_.host(nodes[line]), ranks_on[nodes[line]]);
            line_of_node[nodes[line]] = line;
        }
        std::vector<int> line_of_rank;
        for (const int slot : mapping_.slots()) {
            line_of_rank.push_back(line_of_node[allocation_.node_of(slot)]);
        }
        add({"-f", file("hostfile", hosts)});
        if (!std::ranges::is_sorted(line_of_rank)) {
            add({"-rankmap", fmt::format("{}", fmt::join(line_of_rank, ","))});
        }
    }

    void turn_binding_off() {
        if (options_.launcher == LauncherKind::srun) {
            add({"--cpu-bind=none"});
        } else if (options_.launcher == LauncherKind::intel_mpi) {
            launch_.environment["I_MPI_PIN"] = std::string("off");
        } else {
            add({"--bind-to", "none"});
        }
    }

    void add_program(const std::vector<std::string>& words) {
        if (std::ranges::any_of(
                words, [&](const std::string& word) { return is_claimed(options_.launcher, word); })) {
            add({"/bin/sh", "-c", "exec " + shell_words(words)});
        } else {
            add(words);
        }
    }

    /// Whether each rank's place is its local rank, on nodes that are all full.
    [[nodiscard]] bool places_follow_ranks() const {
        std::vector<int> held(allocation_.node_count(), 0);
        return mapping_.task_count() == allocation_.slot_count() &&
               std::ranges::all_of(mapping_.slots(), [&](int slot) {
                   return allocation_.place_of(slot) == held[allocation_.node_of(slot)]++;
               });
    }

    /// Whether the user's rankfile has replaced the policy's cores. Otherwise slots say more than a rankfile,
    /// which cannot tell apart two on one core.
    [[nodiscard]] bool has_cores_of_its_own() const {
        if (job_["mapping"].empty() || job_["node-layout"].empty()) {
            return false;
        }
        const Allocation by_policy = with_node_layouts(allocation_, job_);
        for (int node = 0; node < allocation_.node_count(); ++node) {
            if (allocation_.inside(node) != nullptr &&
                !have_same_cpus(*allocation_.inside(node), *by_policy.inside(node))) {
                return true;
            }
        }
        return false;
    }

    /// The command that each rank runs through, up to its "--".
    std::vector<std::string> binder_words() {
        Settings seen_by_ranks = job_.without(OptionGroup::machine).without(OptionGroup::job);
        if (!job_.has("node-layout")) {
            seen_by_ranks.set("allowed-only", "1");
        }
        if (!job_["mapping"].empty() || !places_follow_ranks()) {
            launch_.ranks_read_files = true;
            std::string hosts;
            for (int slot = 0; slot < allocation_.slot_count(); ++slot) {
                hosts += allocation_.host(allocation_.node_of(slot)) + "\n";
            }
            seen_by_ranks.set("machine", "switch:");
            seen_by_ranks.set("allocation", file("allocation", hosts));
            seen_by_ranks.set("mapping", placement(has_cores_of_its_own() ? "rankfile" : "slots"));
        }
        std::vector<std::string> words{options_.binder, "bind"};
        // Whether the ranks inherit the TOPOMGR_ variables, which describe the job in other terms, depends on
        // the launcher. So every option is given, and every other variable is cancelled.
        for (const Option& option : job_.options()) {
            if (!option.describes_job()) {
                continue;
            }
            const std::string& value = seen_by_ranks[option.name];
            const bool cancels = !job_.environment()[option.variable()].empty() && !option.lists_hosts();
            if (option.is_flag() && seen_by_ranks.is_on(option.name)) {
                words.push_back("--" + option.name);
            } else if (!option.is_flag() && (!value.empty() || cancels)) {
                words.insert(words.end(), {"--" + option.name, value});
            }
        }
        if (!is_nonzero(job_["gpus-per-rank"]) && !is_nonzero(job_["ranks-per-gpu"])) {
            words.insert(words.end(), {"--memory", "none"});
        }
        words.emplace_back("--");
        return words;
    }

    void add_recording() {
        if (options_.launcher != LauncherKind::srun && !is_open_mpi(options_.launcher)) {
            fail("--record uses Open MPI's monitoring, and this launcher is another MPI's");
        }
        launch_.environment["OMPI_MCA_pml_monitoring_enable"] = std::string("2");
        launch_.environment["OMPI_MCA_pml_monitoring_enable_output"] = std::string("3");
        launch_.environment["OMPI_MCA_pml_monitoring_filename"] = (options_.record / "traffic").string();
        // Monitoring is a pml itself, so a list of those to load must include it.
        const std::string chosen = job_.environment()["OMPI_MCA_pml"];
        if (!chosen.empty() && chosen[0] != '^' && chosen.find("monitoring") == chosen.npos) {
            launch_.environment["OMPI_MCA_pml"] = fmt::format("{},monitoring", chosen);
        }
    }

    const Settings& job_;
    const Allocation& allocation_;
    const Mapping& mapping_;
    const LaunchOptions& options_;
    std::filesystem::path folder_;
    Launch launch_;
};
} // namespace

bool leaves_policy_to_ranks(const Settings& job) {
    return !job.has("node-layout") && first_node_option(job) != nullptr;
}

Launch plan_launch(const Settings& job, const Allocation& allocation, const Mapping& mapping,
                   const LaunchOptions& options, const std::filesystem::path& folder) {
    if (mapping.task_count() > allocation.slot_count()) {
        fail("each rank needs a slot, but there are {} ranks for {}; raise --ppn", mapping.task_count(),
             counted(allocation.slot_count(), "slot"));
    }
    if (options.launcher_words.empty() || options.program.empty()) {
        fail("a launch needs a launcher and a program");
    }
    if (const std::string& name = options.program.front(); name.starts_with('-')) {
        fail("a launcher would take the program {} for an option; write ./ before it", quoted(name));
    }
    for (int node = 0; node < allocation.node_count(); ++node) {
        require_plain_host(allocation.host(node));
    }
    return Planner(job, allocation, mapping, options, folder).plan();
}
} // namespace topomgr
