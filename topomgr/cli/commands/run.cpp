#include "platforms/launch/launch.hpp"
#include "topomgr/cli/child_process.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/held_signals.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/cli/launch_folder.hpp"
#include "topomgr/cli/progress.hpp"
#include "topomgr/cli/record_request.hpp"
#include "topomgr/cli/score.hpp"
#include "topomgr/error.hpp"
#include "topomgr/io/text/output_file.hpp"
#include "topomgr/job/launch_job.hpp"

#include <cstdlib>

namespace topomgr::cli {
namespace {
namespace fs = std::filesystem;

struct Run final : Command {
    void declare(Arguments& arguments) override {
        arguments.integer("-n,--ranks",
                          "Without traffic or --mapping: how many to start (default: as the launcher would)",
                          ranks, 1);
        arguments.text("--launcher", "PROGRAM",
                       "srun, mpirun or a path (default: srun in a Slurm job, else mpirun)", launcher);
        arguments.list("--launcher-arg", "WORD",
                       "Pass this on, as in --launcher-arg=--mpi=pmix; may be repeated", launcher_arguments);
        arguments.flag("--hosts-only", "Choose each rank's host, and leave its cores to the launcher",
                       hosts_only);
        record.declare(arguments);
        arguments.text("--launch-dir", "FOLDER",
                       "Where the launch's files go (default: here if ranks read them, else TMPDIR)",
                       launch_dir);
        arguments.flag("--dry-run", "Print the command and keep its files, but start nothing", dry_run);
        arguments.flag("--json", "With --dry-run, print the command's words, variables and files as JSON",
                       json);
        arguments.program(program);
        arguments.group(OptionGroup::traffic);
        arguments.group(OptionGroup::search);
    }

    [[nodiscard]] Mapping find_mapping(const Job& job, const std::optional<Pattern>& traffic) const {
        if (!traffic) {
            return ranks > 0 ? Mapping::launcher_order(ranks, job.allocation().slot_count())
                             : job.placement();
        }
        print_doubts(job);
        const Job mapped = job.map(*traffic, search_with_progress(job.settings()));
        const auto [before, after, bounds, verdict] = job.compare(*traffic, mapped, Detail::time);
        print_note("topomgr: {} on {}; hop-bytes {} before, {} after", counted(traffic->task_count(), "rank"),
                   counted(job.allocation().node_count(), "node"), with_thousands(before.hops.hop_bytes),
                   with_thousands(after.hops.hop_bytes));
        print_verdict(*verdict);
        return mapped.placement();
    }

    [[nodiscard]] LaunchOptions launch_options(const Settings& settings) const {
        const std::string usual = settings.environment().find("SLURM_JOB_ID") ? "srun" : "mpirun";
        const std::string name = launcher.empty() ? usual : launcher;
        LaunchOptions options;
        record.add_to(options);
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
        options.ranks = ranks;
        options.components = batch_components(settings);
        options.hosts_only = hosts_only;
        return options;
    }

    void print(const Launch& launch) const {
        if (!json) {
            print_verbatim(shell_command(launch) + '\n');
            return;
        }
        Json files = Json::array();
        for (const auto& file : launch.files) {
            files.push_back(file.first.string());
        }
        print_json({{"command", launch.command}, {"environment", launch.environment}, {"files", files}});
    }

    /// Returns the launcher's wait status, with its files gone.
    [[nodiscard]] int start(const Settings& settings, const std::optional<PlacedRanks>& placed,
                            const LaunchOptions& options) const {
        const auto plan_in = [&](const fs::path& folder) {
            return plan_launch(settings, placed, options, folder);
        };
        const fs::path usual = plan_in("").ranks_read_files ? fs::current_path() : fs::temp_directory_path();
        HeldSignals signals;
        LaunchFolder folder(launch_dir.empty() ? usual : fs::path(launch_dir));
        const Launch launch = plan_in(folder.path());
        for (const auto& [path, content] : launch.files) {
            write_file_atomically(path, content);
        }
        if (dry_run) {
            print(launch);
            flush_output();
            folder.keep();
            return 0;
        }
        for (const auto& [name, value] : launch.environment) {
            setenv(name.c_str(), value.c_str(), 1);
        }
        return signals.relay_until_exit(spawn(launch.command));
    }

    /// Finds what would stop the launch before any time goes into mapping.
    void prepare(const Settings& settings) const {
        if (json && !dry_run) {
            throw UsageError("standard output is the program's, so --json needs --dry-run");
        }
        if (ranks > 0 && (settings.has_any(OptionGroup::traffic) || settings.has("mapping"))) {
            throw UsageError("the traffic or --mapping says how many ranks there are, so leave out --ranks");
        }
        if (settings.has("pin") && !settings.has_any(OptionGroup::traffic)) {
            throw UsageError("--pin is for the mapper, which runs only with --graph, --stencil or --pattern");
        }
        if (const fs::path name = fs::path(program.front()).filename();
            name == "mpirun" || name == "mpiexec" || name == "srun") {
            throw UsageError(fmt::format("every rank would start a {0} of its own; name only your program "
                                         "after --, and give --launcher {0}",
                                         name.string()));
        }
        if (!launch_dir.empty()) {
            const HeldSignals signals;
            const LaunchFolder trial(launch_dir);
        }
    }

    int run(const Settings& settings) override {
        prepare(settings);
        const LaunchOptions options = launch_options(settings);
        const auto traffic =
            settings.has_any(OptionGroup::traffic) ? std::optional(load_traffic(settings)) : std::nullopt;
        const auto tasks = traffic ? std::optional(traffic->task_count()) : std::nullopt;
        const std::optional<Job> job = job_to_launch(settings, options.launcher, tasks);
        const int status =
            job ? start(job->settings(), placed_ranks(job->placed(find_mapping(*job, traffic))), options)
                : start(settings, std::nullopt, options);
        if (!dry_run) {
            record.tell_outcome(settings);
        }
        return exit_like(status);
    }

    int ranks = 0;
    std::string launcher;
    std::vector<std::string> launcher_arguments;
    bool hosts_only = false;
    RecordRequest record;
    std::string launch_dir;
    bool dry_run = false;
    bool json = false;
    std::vector<std::string> program;
};

const bool has_run = register_command<Run>({
    .order = 80,
    .name = "run",
    .summary = "Map, then start a program through srun or mpirun with every rank in place",
    .details = "Without traffic it launches the placement in --mapping, or else the ranks that the launcher "
               "would start. The exit status is the launcher's.",
    .example = "topomgr run --stencil 8x8x8 -- ./app input",
});
} // namespace
} // namespace topomgr::cli
