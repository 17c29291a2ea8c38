#include "topomgr/launch.hpp"

#include "platforms/node/node_options.hpp"
#include "topomgr/detail/fail.hpp"
#include "topomgr/detail/strings.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/job.hpp"

#include <algorithm>
#include <cctype>

namespace topomgr {
namespace {
bool is_set(const std::string& value) {
    return !value.empty() && value != "0";
}

bool leaves_policy_to_ranks(const JobOptions& job) {
    return job.node_layout.empty() && std::ranges::any_of(node_option_table(), [&](const auto& option) {
               return is_set(job.*option.field);
           });
}

class Planner {
public:
    Planner(const JobOptions& job, const Allocation& allocation, const Mapping& mapping,
            const LaunchOptions& options, std::filesystem::path folder)
        : job_(job), allocation_(allocation), mapping_(mapping), options_(options),
          folder_(std::move(folder)) {}

    Launch plan() {
        // A rankfile holds cores and nothing else. Open MPI 5.0.11 refuses one with an absolute path, and the
        // other launchers take one list of cores for all nodes.
        const bool needs_more =
            is_set(job_.gpus_per_rank) || is_set(job_.ranks_per_gpu) || !job_.nics.empty() ||
            !job_.nic_policy.empty() || is_set(job_.threads_per_rank) || is_set(job_.threads_per_core) ||
            !job_.cpu_list.empty() || job_.binding == "thread" || leaves_policy_to_ranks(job_);
        const bool fits_rankfile = options_.launcher == LauncherKind::open_mpi_4 && !needs_more;
        const bool uses_binder = !options_.hosts_only && !fits_rankfile;
        launch_.command = options_.launcher_words;
        add({"-n", std::to_string(mapping_.task_count())});
        if (fits_rankfile && !options_.hosts_only) {
            add_rankfile();
        } else {
            add_host_sequence(uses_binder);
        }
        if (uses_binder) {
            add_binder();
        }
        add(options_.program);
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

    void add_host_sequence(bool unbound) {
        const std::string hosts = placement("hostfile");
        if (options_.launcher == LauncherKind::srun) {
            launch_.environment["SLURM_HOSTFILE"] = hosts;
            add({"--distribution=arbitrary"});
        } else if (options_.launcher == LauncherKind::hydra) {
            add({"-f", hosts});
        } else {
            add({"--hostfile", hosts, "--map-by", "seq"});
        }
        if (unbound && options_.launcher == LauncherKind::srun) {
            add({"--cpu-bind=none"});
        } else if (unbound) {
            add({"--bind-to", "none"});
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

    void add_binder() {
        JobOptions seen_by_ranks;
        static_cast<NodeOptions&>(seen_by_ranks) = job_;
        if (job_.node_layout.empty()) {
            seen_by_ranks.allowed_only = std::string("1");
        }
        if (!job_.mapping.empty() || !places_follow_ranks()) {
            launch_.ranks_read_files = true;
            std::string hosts;
            for (int slot = 0; slot < allocation_.slot_count(); ++slot) {
                hosts += allocation_.host(allocation_.node_of(slot)) + "\n";
            }
            seen_by_ranks.machine = "switch:";
            seen_by_ranks.allocation = file("allocation", hosts);
            seen_by_ranks.mapping = placement(job_.node_layout.empty() ? "slots" : "rankfile");
        }
        add({options_.binder, "bind"});
        // The ranks inherit the TOPOMGR_ variables, which describe the job in other terms.
        const JobOptions inherited = JobOptions::from_environment();
        for (const Option<JobOptions>& option : job_option_table()) {
            const std::string& value = seen_by_ranks.*option.field;
            const std::string flag = fmt::format("--{}", option.name);
            if (option.value_name.empty() && is_set(value)) {
                add({flag});
            } else if (!option.value_name.empty() && value != inherited.*option.field &&
                       !(value.empty() && (option.name == "hosts" || option.name == "allocation"))) {
                add({flag, value});
            }
        }
        if (!is_set(job_.gpus_per_rank)) {
            add({"--memory", "none"});
        }
        add({"--"});
    }

    void add_recording() {
        if (options_.launcher == LauncherKind::hydra) {
            fail("--record uses Open MPI's monitoring, and this launcher is MPICH's");
        }
        launch_.environment["OMPI_MCA_pml_monitoring_enable"] = std::string("2");
        launch_.environment["OMPI_MCA_pml_monitoring_enable_output"] = std::string("3");
        launch_.environment["OMPI_MCA_pml_monitoring_filename"] = (options_.record / "traffic").string();
    }

    const JobOptions& job_;
    const Allocation& allocation_;
    const Mapping& mapping_;
    const LaunchOptions& options_;
    std::filesystem::path folder_;
    Launch launch_;
};

std::string shell_word(std::string_view word) {
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view("-_./:=,+@%").find(char(c)) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) {
        return std::string(word);
    }
    std::string text = "'";
    for (const char c : word) {
        text += c == '\'' ? "'\\''" : std::string(1, c);
    }
    return text + "'";
}
} // namespace

Allocation allocate_for_launch(const JobOptions& job) {
    MachineSources sources;
    return leaves_policy_to_ranks(job) ? allocate_nodes(job) : make_allocation(job, sources);
}

Launch plan_launch(const JobOptions& job, const Allocation& allocation, const Mapping& mapping,
                   const LaunchOptions& options, const std::filesystem::path& folder) {
    if (mapping.task_count() > allocation.slot_count()) {
        fail("each rank needs a slot, but there are {} ranks for {} slots; raise --ppn", mapping.task_count(),
             allocation.slot_count());
    }
    return Planner(job, allocation, mapping, options, folder).plan();
}

LauncherKind identify_launcher(const std::string& version_text) {
    const std::string text = lower_case(version_text);
    if (text.starts_with("slurm")) {
        return LauncherKind::srun;
    }
    if (text.find("hydra") != text.npos || text.find("intel(r) mpi") != text.npos) {
        return LauncherKind::hydra;
    }
    for (const std::string_view name : {"(open mpi) ", "(openrte) "}) {
        if (const std::size_t at = text.find(name); at != text.npos) {
            const std::size_t first = at + name.size();
            const auto major = to_integer(text.substr(first, text.find('.', first) - first));
            return major.value_or(0) >= 5 ? LauncherKind::open_mpi_5 : LauncherKind::open_mpi_4;
        }
    }
    fail("its version, {}, is not that of srun, Open MPI or MPICH's Hydra; write a file for it with topomgr "
         "map",
         quoted(trim(version_text.substr(0, version_text.find('\n')))));
}

std::string shell_command(const Launch& launch) {
    std::string line;
    for (const auto& [name, value] : launch.environment) {
        line += fmt::format("{}={} ", name, shell_word(value));
    }
    for (const std::string& word : launch.command) {
        line += shell_word(word) + " ";
    }
    return std::string(trim(line));
}
} // namespace topomgr
