#include "topomgr/mpi/preload/settings.hpp"

#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/text/output_file.hpp"
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/interpose/interpose.hpp"
#include "topomgr/start_up.hpp"

#include <algorithm>
#include <array>
#include <atomic>

namespace topomgr::preload {
namespace {
using interpose::say;
using interpose::setting;

/// `names` are those of the enumerators, in their order.
template <class Enum>
Enum choice(const char* variable, const std::array<std::string, 3>& names, Enum fallback) {
    const std::string value(setting(variable));
    const auto found = std::find(names.begin(), names.end(), value);
    if (found == names.end() && !value.empty()) {
        throw InputError(std::string(variable) + " is " + names[0] + ", " + names[1] + " or " + names[2] +
                         ", not '" + value + "'");
    }
    return value.empty() ? fallback : static_cast<Enum>(found - names.begin());
}

Settings read_settings() {
    const Mode mode = choice("TOPOMGR_REORDER", {"apply", "report", "off"}, Mode::apply);
    return {mode, choice("TOPOMGR_REORDER_EFFORT", {"fast", "default", "strong"}, Effort::normal),
            is_verbose(), mode == Mode::report || !setting("TOPOMGR_REORDER_FILE").empty()};
}

void tell_gain(Mode mode, const char* call, const TopoManager& job, const mpi::Reordered& result) {
    using std::to_string;
    for (const std::string& sentence : caveats(job)) {
        say({sentence});
    }
    const std::string gain = to_string(result.moved) + " of " + to_string(job.rank_count()) +
                             " ranks: hop-bytes " + to_string(result.before.hop_bytes) + " -> " +
                             to_string(result.after.hop_bytes) + ", off-node bytes " +
                             to_string(result.before.off_node_bytes) + " -> " +
                             to_string(result.after.off_node_bytes);
    say({call, mode == Mode::report ? " would renumber " : " renumbered ", gain});
}

/// Only the first call on the whole world, in its order, says where the next launch should start each rank.
void write_placement(MPI_Comm comm, const TopoManager& job, const Mapping& placement) {
    static std::atomic<bool> is_written = false;
    if (!is_world_in_order(comm)) {
        say({"no placement is written for a communicator other than the world; use topomgr run --record"});
    } else if (!is_written.exchange(true)) {
        std::string format(setting("TOPOMGR_REORDER_FORMAT")), path(setting("TOPOMGR_REORDER_FILE"));
        format = format.empty() ? "hostfile" : format;
        path = path.empty() ? "topomgr." + format : path;
        write_file_atomically(path, format_placement(format, job.allocation(), placement));
        say({"wrote the placement for the next launch to ", path});
    }
}
} // namespace

bool is_world_in_order(MPI_Comm comm) {
    int relation = MPI_UNEQUAL;
    if (mpi::world_is_running()) {
        TOPOMGR_MPI(MPI_Comm_compare, comm, MPI_COMM_WORLD, &relation);
    }
    return relation == MPI_IDENT || relation == MPI_CONGRUENT;
}

bool is_verbose() noexcept {
    return setting("TOPOMGR_REORDER") == "report" || setting("TOPOMGR_REORDER_VERBOSE") == "1";
}

Settings agreed_settings(MPI_Comm comm) {
    Settings settings;
    mpi::collectively(comm, [&] {
        if (mpi::rank_in(comm) == 0) {
            settings = read_settings();
        }
    });
    TOPOMGR_MPI(MPI_Bcast, &settings, sizeof settings, MPI_BYTE, 0, comm);
    return settings;
}

void tell_user(const Settings& settings, const char* call, MPI_Comm comm, const TopoManager& job,
               const mpi::Reordered& result) noexcept {
    try {
        if (settings.tells_gain) {
            tell_gain(settings.mode, call, job, result);
        }
        if (settings.writes_placement) {
            write_placement(comm, job, result.placement.value());
        }
    } catch (const std::exception& error) {
        say({"no placement is written: ", error.what()});
    }
}
} // namespace topomgr::preload
