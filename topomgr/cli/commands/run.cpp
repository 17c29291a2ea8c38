#include "topomgr/cli/child_process.hpp"
#include "topomgr/cli/map_arguments.hpp"
#include "topomgr/cli/score.hpp"
#include "topomgr/cli/traffic_arguments.hpp"
#include "topomgr/error.hpp"
#include "topomgr/io/output_file.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/launch.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cstdlib>

namespace topomgr::cli {
namespace {
namespace fs = std::filesystem;

/// A new folder for one launch's files.
class LaunchFolder {
public:
    explicit LaunchFolder(const fs::path& parent) {
        std::string pattern = fs::absolute(parent / ".topomgr-XXXXXX").lexically_normal();
        if (mkdtemp(pattern.data()) == nullptr) {
            throw std::system_error(
                errno, std::generic_category(),
                fmt::format("cannot make a folder in {} (--launch-dir)", parent.string()));
        }
        path_ = pattern;
    }
    LaunchFolder(const LaunchFolder&) = delete;
    LaunchFolder& operator=(const LaunchFolder&) = delete;
    ~LaunchFolder() {
        if (std::error_code ignored; !is_kept_) {
            fs::remove_all(path_, ignored);
        }
    }

    [[nodiscard]] const fs::path& path() const { return path_; }
    void keep() { is_kept_ = true; }

private:
    fs::path path_;
    bool is_kept_ = false;
};

bool holds_profiles(const fs::path& folder) {
    std::error_code absent;
    const fs::directory_iterator files(folder, absent);
    return std::any_of(begin(files), end(files),
                       [](const auto& file) { return file.path().extension() == ".prof"; });
}

struct Run final : Command {
    void declare(Arguments& arguments) override {
        traffic.declare(arguments);
        search.declare(arguments);
        arguments.integer("-n,--ranks",
                          "Without traffic or --mapping: how many to start (default: every slot)", ranks, 1);
        arguments.text("--launcher", "PROGRAM",
                       "srun, mpirun or a path (default: srun in a Slurm job, else mpirun)", launcher);
        arguments.list("--launcher-arg", "WORD", "Pass this on, as in --launcher-arg=--mpi=pmix",
                       launcher_arguments);
        arguments.flag("--hosts-only", "Choose each rank's host, and leave its cores to the launcher",
                       hosts_only);
        arguments.text("--record", "FOLDER",
                       "Record an Open MPI program's traffic, for --graph FOLDER next time", record);
        arguments.text("--launch-dir", "FOLDER",
                       "Where the launch's files go (default: here if ranks read them, else TMPDIR)",
                       launch_dir);
        arguments.flag("--dry-run", "Print the command and keep its files, but start nothing", dry_run);
        arguments.program(program);
    }

    [[nodiscard]] Mapping find_mapping(const JobOptions& job, const Allocation& allocation) const {
        if (ranks > 0 && (traffic.given() || !job.mapping.empty())) {
            throw UsageError("the traffic or --mapping says how many ranks there are, so leave out --ranks");
        }
        if (!traffic.given()) {
            const int slots = allocation.slot_count();
            return job.mapping.empty()
                       ? Mapping::launcher_order(ranks > 0 ? static_cast<int>(ranks) : slots, slots)
                       : read_placement(job.mapping, allocation);
        }
        const TaskGraph graph = traffic.load();
        const Mapping current = current_mapping(job, allocation, graph);
        MapOptions options = search.options();
        options.current = job.mapping.empty() ? std::nullopt : std::optional(current);
        Mapping mapping = map_tasks(graph, allocation, options);
        fmt::print(stderr, "topomgr: {} ranks on {} nodes; hop-bytes {} before, {} after\n",
                   with_thousands(graph.task_count()), with_thousands(allocation.node_count()),
                   with_thousands(hop_cost(graph, allocation, current).hop_bytes),
                   with_thousands(hop_cost(graph, allocation, mapping).hop_bytes));
        return mapping;
    }

    [[nodiscard]] LaunchOptions launch_options() const {
        const std::string usual = std::getenv("SLURM_JOB_ID") != nullptr ? "srun" : "mpirun";
        const std::string name = launcher.empty() ? usual : launcher;
        LaunchOptions options;
        try {
            options.launcher = fs::path(name).filename() == "srun"
                                   ? LauncherKind::srun
                                   : identify_launcher(output_of({name, "--version"}));
        } catch (const std::runtime_error& error) {
            throw InputError(fmt::format("--launcher {}: {}", name, error.what()));
        }
        options.launcher_words = {name};
        options.launcher_words.insert(options.launcher_words.end(), launcher_arguments.begin(),
                                      launcher_arguments.end());
        options.program = program;
        options.binder = fs::read_symlink("/proc/self/exe");
        options.hosts_only = hosts_only;
        options.record = record.empty() ? fs::path() : fs::absolute(record);
        return options;
    }

    void print(const Launch& launch, bool as_json) const {
        if (!as_json) {
            fmt::print("{}\n", shell_command(launch));
            return;
        }
        Json files = Json::array();
        for (const auto& file : launch.files) {
            files.push_back(file.first.string());
        }
        print_json({{"command", launch.command}, {"environment", launch.environment}, {"files", files}});
    }

    /// Returns the launcher's wait status, with its files gone.
    [[nodiscard]] int start(const Context& context, const Allocation& allocation,
                            const Mapping& mapping) const {
        const LaunchOptions options = launch_options();
        const auto plan_in = [&](const fs::path& folder) {
            return plan_launch(context.job, allocation, mapping, options, folder);
        };
        const fs::path usual = plan_in("").ranks_read_files ? fs::current_path() : fs::temp_directory_path();
        SignalRelay relay;
        LaunchFolder folder(launch_dir.empty() ? usual : fs::path(launch_dir));
        const Launch launch = plan_in(folder.path());
        for (const auto& [path, content] : launch.files) {
            write_file_atomically(path, content);
        }
        if (!record.empty()) {
            fs::create_directories(record);
        }
        if (dry_run) {
            folder.keep();
            print(launch, context.json);
            return 0;
        }
        for (const auto& [name, value] : launch.environment) {
            setenv(name.c_str(), value.c_str(), 1);
        }
        return relay.run(launch.command);
    }

    int run(const Context& context) override {
        if (context.json && !dry_run) {
            throw UsageError("standard output is the program's, so --json needs --dry-run");
        }
        if (!record.empty() && holds_profiles(record)) {
            throw InputError(
                fmt::format("--record: {} already holds traffic; map for it with --graph, or name "
                            "another folder",
                            record));
        }
        const Allocation allocation = allocate_for_launch(context.job);
        const int status = start(context, allocation, find_mapping(context.job, allocation));
        if (!record.empty() && !dry_run && !holds_profiles(record)) {
            fmt::print(stderr,
                       "topomgr: no traffic was recorded in {}; the program must use Open MPI, and "
                       "reach MPI_Finalize\n",
                       record);
        }
        return exit_like(status);
    }

    TrafficArguments traffic;
    MapArguments search;
    std::int64_t ranks = 0;
    std::string launcher;
    std::vector<std::string> launcher_arguments;
    bool hosts_only = false;
    std::string record;
    std::string launch_dir;
    bool dry_run = false;
    std::vector<std::string> program;
};

const bool registered = register_command<Run>(
    60, "run", "Map, then start a program through srun or mpirun with every rank in place");
} // namespace
} // namespace topomgr::cli
