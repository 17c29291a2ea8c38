#include "topomgr/cli/record_request.hpp"

#include "topomgr/cli/output.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/io/recordings/recording_format.hpp"
#include "topomgr/io/text/output_file.hpp"
#include "topomgr/traffic/phase.hpp"

namespace topomgr::cli {
namespace {
namespace fs = std::filesystem;

bool holds_recording(const fs::path& folder) {
    return !files_in(folder, recording_format::extension).empty();
}

/// The folder need not exist yet.
void require_room_for_recording(const fs::path& folder) {
    if (holds_recording(folder) || !files_in(folder, ".prof").empty()) {
        fail("--record: {} already holds traffic; map for it with --graph, or name another folder",
             folder.string());
    }
    fs::path first_new = fs::absolute(folder) / "ranks-0";
    while (!fs::exists(first_new.parent_path())) {
        first_new = first_new.parent_path();
    }
    require_writable(first_new);
}
} // namespace

void RecordRequest::declare(Arguments& arguments) {
    arguments.text("--record", "FOLDER", "Record the program's traffic, for --graph FOLDER next time",
                   folder_);
    arguments.text("--record-window", "FROM:UNTIL",
                   "Record only these seconds after MPI has started, as in 10:30 or 10:", window_);
}

void RecordRequest::add_to(LaunchOptions& options) const {
    if (!window_.empty() && (folder_.empty() || !recording_format::parse_window(window_))) {
        throw UsageError(
            "--record-window goes with --record, and takes FROM:UNTIL in seconds, as in 10:30 or 10:");
    }
    if (folder_.empty()) {
        return;
    }
    require_room_for_recording(folder_);
    options.preload = (fs::read_symlink("/proc/self/exe").parent_path() / TOPOMGR_LIBRARIES_FROM_BIN /
                       "libtopomgr-record.so.1")
                          .lexically_normal();
    if (!fs::exists(options.preload)) {
        fail("--record needs {}, which is built only where MPI is found", options.preload.string());
    }
    options.variables = {{recording_format::folder_variable, fs::absolute(folder_)},
                         {recording_format::window_variable, window_}};
}

void RecordRequest::tell_outcome(const Settings& settings) const try {
    if (folder_.empty()) {
        return;
    }
    if (!holds_recording(folder_)) {
        return print_note(
            "topomgr: no traffic was recorded in {}: {}", folder_,
            fs::exists(folder_)
                ? "every rank died or was killed before it could write, or said above why it could not"
                : "no rank started the MPI that topomgr was built for, as a shared library, on a node that "
                  "shares this folder");
    }
    TableOptions options;
    options.on_inference = settings.on_inference;
    const Pattern traffic = read_traffic(folder_, "recording", options);
    if (is_plain(traffic) && pair_count(traffic) == 0) {
        return print_note(
            "topomgr: no traffic was recorded in {}: the ranks sent each other nothing {}", folder_,
            window_.empty() ? "through MPI, or MPI_Pcontrol(0) had paused them" : "within --record-window");
    }
    const RecordedRun& run = *traffic.run();
    print_note("topomgr: recorded {} for {}; map for them with --graph {}",
               counted(traffic.task_count(), "rank"), with_unit(run.seconds, "s"), folder_);
} catch (const InputError& error) {
    print_note("topomgr: no traffic was recorded: {}", error.what());
}
} // namespace topomgr::cli
