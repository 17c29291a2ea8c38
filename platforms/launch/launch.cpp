#include "platforms/launch/launch.hpp"

#include "platforms/launch/shell_words.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "topomgr/device_inventory.hpp"
#include "topomgr/io/hosts/allocation_file.hpp"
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

class Planner {
public:
    Planner(const Settings& job, const std::optional<PlacedRanks>& placed, const LaunchOptions& options,
            std::filesystem::path folder)
        : job_(job), placed_(placed), options_(options), folder_(std::move(folder)) {}

    Launch plan() {
        // Open MPI 5.0.11 refuses a rankfile with an absolute path, and the other launchers take one list of
        // cores for all nodes. Only a rank can tell which cores a scheduler left it.
        const bool uses_rankfile = !options_.hosts_only && options_.launcher == LauncherKind::open_mpi_4 &&
                                   placed_ && allocation().inside(0) != nullptr && !placed_->is_batch_job &&
                                   !has_word("--bind-to") && fits_rankfile(job_);
        launch_.command = options_.launcher_words;
        if (const int ranks = placed_ ? mapping().task_count() : options_.ranks; ranks > 0) {
            add({"-n", std::to_string(ranks)});
        }
        if (placed_ && is_open_mpi(options_.launcher) && (has_word("--map-by") || has_word("-map-by"))) {
            fail("topomgr places these ranks, so leave out --map-by; for its PE=N, give --cores-per-rank N");
        }
        if (placed_) {
            uses_rankfile ? add_rankfile() : add_host_sequence();
        }
        if (options_.launcher == LauncherKind::srun) {
            pass_on_slurms_job();
        }
        std::vector<std::string> program;
        // A rank cannot tell mpirun's binding to a whole node from none, and would get only its share.
        const bool has_choices =
            placed_ || options_.launcher == LauncherKind::srun || job_.has_any(OptionGroup::node);
        if (!uses_rankfile && !options_.hosts_only && has_choices) {
            if (placed_) {
                turn_binding_off();
            }
            program = binder_words();
        }
        if (!options_.preload.empty()) {
            program.insert(program.end(), {"/bin/sh", "-c", preloading_script(), "sh"});
        }
        program.insert(program.end(), options_.program.begin(), options_.program.end());
        add_program(program);
        return std::move(launch_);
    }

private:
    [[nodiscard]] const Allocation& allocation() const { return placed_->allocation; }
    [[nodiscard]] const Mapping& mapping() const { return placed_->mapping; }

    /// Whether the user has passed the launcher an option that starts so.
    [[nodiscard]] bool has_word(std::string_view start) const {
        return std::ranges::any_of(options_.launcher_words,
                                   [&](const std::string& word) { return word.starts_with(start); });
    }

    /// Where topomgr sees no GPU, Slurm's choice must stand.
    [[nodiscard]] bool ranks_can_choose_gpus() const {
        if (BindingPolicy(job_).gpus_per_rank) {
            return BindingPolicy(job_).gpus_per_rank > 0;
        }
        LayoutSource layouts{LayoutRequest(job_)};
        return (placed_ || !layouts.is_per_host()) &&
               !visible_accelerators(*layouts.layout_of(placed_ ? allocation().host(0) : "")).empty();
    }

    void pass_on_slurms_job() {
        const Environment& environment = job_.environment();
        const TaskGrant grant(environment);
        // From 22.05 to 23.02, srun takes --cpus-per-task only from this variable.
        if (grant.cpus > 0 && environment.find("SLURM_CPUS_PER_TASK") &&
            !environment.find("SRUN_CPUS_PER_TASK") && options_.components == 1) {
            launch_.environment["SRUN_CPUS_PER_TASK"] = std::to_string(grant.cpus);
        }
        // Ranks can be given cores beside their GPUs only if all see the same ones.
        if (grant.gpus > 0 && !options_.hosts_only && !environment.find("SLURM_NTASKS_PER_GPU") &&
            !environment.find("SLURM_GPU_BIND") && !has_word("--gpu-bind") && !has_word("--tres-bind") &&
            ranks_can_choose_gpus()) {
            add({"--gpu-bind=none"});
        }
        if (options_.components > 1 && !has_word("--het-group")) {
            if (placed_) {
                fail("srun keeps the ranks of each component of a heterogeneous job together, so it cannot "
                     "launch a placement across them; name one component with --hosts and "
                     "--launcher-arg=--het-group=N");
            }
            add({fmt::format("--het-group=0-{}", options_.components - 1)});
        }
    }

    void add(const std::vector<std::string>& words) {
        launch_.command.insert(launch_.command.end(), words.begin(), words.end());
    }
    std::string file(const char* name, std::string content) {
        return launch_.files.emplace(folder_ / name, std::move(content)).first->first.string();
    }
    std::string placement(const char* format) {
        return file(format, format_placement(format, allocation(), mapping()));
    }

    void add_rankfile() {
        std::string slots;
        for (int node = 0; node < allocation().node_count(); ++node) {
            slots += fmt::format("{} slots={}\n", allocation().host(node), allocation().slots_on(node));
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
        std::vector<int> ranks_on(allocation().node_count(), 0);
        for (const int slot : mapping().slots()) {
            if (ranks_on[allocation().node_of(slot)]++ == 0) {
                nodes.push_back(allocation().node_of(slot));
            }
        }
        // There Hydra starts its proxies with srun, which numbers them in the order of their hosts' names.
        if (job_.environment().find("SLURM_JOB_ID")) {
            std::ranges::sort(nodes, [&](int a, int b) {
                return in_natural_order(allocation().host(a), allocation().host(b));
            });
        }
        std::string hosts;
        std::vector<int> line_of_node(allocation().node_count());
        for (int line = 0; line < std::ssize(nodes); ++line) {
            hosts += fmt::format("{}:{}\n", allocation().host(nodes[line]), ranks_on[nodes[line]]);
            line_of_node[nodes[line]] = line;
        }
        std::vector<int> line_of_rank;
        for (const int slot : mapping().slots()) {
            line_of_rank.push_back(line_of_node[allocation().node_of(slot)]);
        }
        add({"-f", file("hostfile", hosts)});
        if (!std::ranges::is_sorted(line_of_rank)) {
            add({"-rankmap", fmt::format("{}", fmt::join(line_of_rank, ","))});
        }
    }

    /// Not srun's, whose masks tell each rank which CPUs the job has on its node.
    void turn_binding_off() {
        if (options_.launcher == LauncherKind::intel_mpi) {
            launch_.environment["I_MPI_PIN"] = std::string("off");
        } else if (options_.launcher != LauncherKind::srun && !has_word("--bind-to") &&
                   !has_word("-bind-to")) {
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

    /// The command that each rank runs through, up to its "--".
    std::vector<std::string> binder_words() {
        Settings seen_by_ranks = job_.without(OptionGroup::machine).without(OptionGroup::job);
        if (placed_ && options_.launcher != LauncherKind::srun && !job_.has("node-layout")) {
            seen_by_ranks.set("allowed-only", "1");
        }
        if (placed_ && (job_.has("mapping") || mapping().task_count() != allocation().slot_count() ||
                        !places_follow_ranks(allocation(), mapping()))) {
            launch_.ranks_read_files = true;
            std::string hosts(hostfile_mark);
            for (int slot = 0; slot < allocation().slot_count(); ++slot) {
                hosts += allocation().host(allocation().node_of(slot)) + "\n";
            }
            seen_by_ranks.set("machine", "switch:");
            seen_by_ranks.set("allocation", file("allocation", hosts));
            seen_by_ranks.set("mapping", placement(placed_->has_cores_of_its_own ? "rankfile" : "slots"));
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
        words.emplace_back("--");
        return words;
    }

    [[nodiscard]] std::string preloading_script() const {
        if (options_.preload.native().find_first_of(" :") != std::string::npos) {
            fail("LD_PRELOAD cannot name {}, for its blank or colon; install topomgr elsewhere",
                 quoted(options_.preload.native()));
        }
        std::string script = fmt::format(R"(export LD_PRELOAD={}"${{LD_PRELOAD:+:$LD_PRELOAD}}")",
                                         shell_words({{options_.preload.string()}}));
        for (const auto& [name, value] : options_.variables) {
            script += fmt::format(" {}={}", name, shell_words({&value, 1}));
        }
        return script + R"(; exec "$@")";
    }

    const Settings& job_;
    const std::optional<PlacedRanks>& placed_;
    const LaunchOptions& options_;
    std::filesystem::path folder_;
    Launch launch_;
};
} // namespace

bool leaves_policy_to_ranks(const Settings& job) {
    return !job.has("node-layout") && first_node_option(job) != nullptr;
}

bool places_follow_ranks(const Allocation& allocation, const Mapping& mapping) {
    std::vector<int> held(allocation.node_count(), 0);
    return std::ranges::all_of(mapping.slots(), [&](int slot) {
        return allocation.place_of(slot) == held[allocation.node_of(slot)]++;
    });
}

bool fits_rankfile(const Settings& job) {
    const BindingPolicy policy(job);
    return policy.gpus_per_rank.value_or(0) == 0 && !job.has("nics") && !policy.even_nics &&
           policy.threads_per_rank == 0 && policy.threads_per_core == 0 && policy.allowed_cpus.empty() &&
           policy.shape != BindingPolicy::Shape::listed &&
           policy.shape != BindingPolicy::Shape::hardware_thread && !leaves_policy_to_ranks(job);
}

Launch plan_launch(const Settings& job, const std::optional<PlacedRanks>& placed,
                   const LaunchOptions& options, const std::filesystem::path& folder) {
    if (placed && placed->mapping.task_count() > placed->allocation.slot_count()) {
        fail("each rank needs a slot, but there are {} ranks for {}; raise --ppn",
             placed->mapping.task_count(), counted(placed->allocation.slot_count(), "slot"));
    }
    if (options.launcher_words.empty() || options.program.empty()) {
        fail("a launch needs a launcher and a program");
    }
    if (const std::string& name = options.program.front(); name.starts_with('-')) {
        fail("a launcher would take the program {} for an option; write ./ before it", quoted(name));
    }
    for (int node = 0; placed && node < placed->allocation.node_count(); ++node) {
        launchable_host(placed->allocation.host(node));
    }
    return Planner(job, placed, options, folder).plan();
}
} // namespace topomgr
