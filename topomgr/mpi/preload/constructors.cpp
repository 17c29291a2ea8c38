// MPI's topology constructors, with a `reorder` that works.
#include "topomgr/c/bridge.hpp"
#include "topomgr/io/output_file.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/preload/interpose.hpp"
#include "topomgr/mpi/reorder.hpp"
#include "topomgr/mpi/start_up.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

namespace topomgr::preload {
namespace {
enum Mode { apply, report, off };

/// The index of the variable's value among `values`.
int choice(const char* name, std::array<std::string, 3> values, int fallback) {
    const std::string value = setting(name);
    const auto found = std::find(values.begin(), values.end(), value);
    if (found == values.end() && !value.empty()) {
        throw InputError(std::string(name) + " is " + values[0] + ", " + values[1] + " or " + values[2] +
                         ", not '" + value + "'");
    }
    return value.empty() ? fallback : static_cast<int>(found - values.begin());
}

struct Settings {
    int mode = apply;
    int effort = TOPOMGR_EFFORT_DEFAULT;
};

/// Collective: those of rank 0, so that all ranks take one path.
Settings agreed_settings(MPI_Comm comm) {
    std::vector<Settings> settings(1);
    mpi::collectively(comm, [&] {
        if (mpi::rank_in(comm) == 0) {
            settings[0] = {
                choice("TOPOMGR_REORDER", {"apply", "report", "off"}, apply),
                choice("TOPOMGR_REORDER_EFFORT", {"fast", "default", "strong"}, TOPOMGR_EFFORT_DEFAULT)};
        }
    });
    mpi::broadcast(comm, 0, settings);
    return settings[0];
}

/// Only the first call on the whole world, in its order, says where the next launch should start each rank.
void write_placement(MPI_Comm comm, const TopoManager& job, const Mapping& placement, std::string path) {
    static std::atomic<bool> is_written = false;
    int relation = MPI_UNEQUAL;
    TOPOMGR_MPI(MPI_Comm_compare, comm, MPI_COMM_WORLD, &relation);
    if (relation != MPI_IDENT && relation != MPI_CONGRUENT) {
        say("no placement is written for a communicator other than the world; record its traffic with "
            "TOPOMGR_TRAFFIC");
    } else if (!is_written.exchange(true)) {
        const std::string wanted = setting("TOPOMGR_REORDER_FORMAT");
        const std::string format = wanted.empty() ? "hostfile" : wanted;
        path = path.empty() ? "topomgr." + format : path;
        write_file_atomically(path, format_placement(format, job.allocation(), placement));
        say("wrote the placement for the next launch to " + path);
    }
}

/// On rank 0. A failure here must not send it down another path than the other ranks.
void tell_user(const char* call, MPI_Comm comm, const TopoManager& job, const mpi::Reordered& result,
               int mode) {
    try {
        if (mode == report || setting("TOPOMGR_REORDER_VERBOSE") == "1") {
            using std::to_string;
            for (const std::string& sentence : caveats(job)) {
                say(sentence);
            }
            say(std::string(call) + (mode == report ? " would renumber " : " renumbered ") +
                to_string(result.moved) + " of " + to_string(job.rank_count()) + " ranks: hop-bytes " +
                to_string(result.before.hop_bytes) + " -> " + to_string(result.after.hop_bytes) +
                ", off-node bytes " + to_string(result.before.off_node_bytes) + " -> " +
                to_string(result.after.off_node_bytes));
        }
        if (const std::string path = setting("TOPOMGR_REORDER_FILE"); mode == report || !path.empty()) {
            write_placement(comm, job, result.placement.value(), path);
        }
    } catch (const std::exception& error) {
        say(std::string("no placement is written: ") + error.what());
    }
}

/// `plain` is MPI's own constructor without reordering. It also serves when ours fails, and then reports bad
/// arguments as the program expects.
template <class Reorder, class Plain>
int construct(const char* call, MPI_Comm comm, int wants_reorder, MPI_Comm* made, const Reorder& reorder,
              const Plain& plain) {
    if (wants_reorder == 0 || made == nullptr) {
        return plain();
    }
    bool speaks = true;
    try {
        mpi::require_usable(comm);
        speaks = mpi::rank_in(comm) == 0;
        if (const Settings settings = agreed_settings(comm); settings.mode != off) {
            MapOptions options = c::with_effort(settings.effort);
            // Programs count on the highest ranks being the ones that a smaller grid leaves out.
            options.launcher_slots_only = true;
            const TopoManager job = mpi::job_of(comm);
            mpi::Reordered result = reorder(options);
            if (speaks) {
                tell_user(call, comm, job, result, settings.mode);
            }
            if (settings.mode == apply) {
                *made = result.comm;
                return MPI_SUCCESS;
            }
            if (result.comm != MPI_COMM_NULL) {
                TOPOMGR_MPI(MPI_Comm_free, &result.comm);
            }
        }
    } catch (const std::exception& error) {
        if (speaks) {
            say(std::string(call) + " keeps the ranks in their order: " + error.what());
        }
    }
    return plain();
}

/// Arguments that MPI would refuse become empty lists, so that this rank still joins the others.
std::span<const int> list(const int* first, int length) {
    const bool is_usable = first != nullptr && first != MPI_UNWEIGHTED && length > 0;
    return {first, is_usable ? static_cast<std::size_t>(length) : 0};
}

constexpr auto cart = [](auto* next, MPI_Comm comm, int axes, const int* dims, const int* periods,
                         int reorder, MPI_Comm* made) {
    return construct(
        "MPI_Cart_create", comm, axes > 0 && reorder != 0, made,
        [&](const MapOptions& options) {
            return mpi::cart_create(comm, list(dims, axes), list(periods, axes), {}, options);
        },
        [&] { return next(comm, axes, dims, periods, 0, made); });
};

constexpr auto graph = [](auto* next, MPI_Comm comm, int count, const int* index, const int* edges,
                          int reorder, MPI_Comm* made) {
    return construct(
        "MPI_Graph_create", comm, count > 0 && reorder != 0, made,
        [&](const MapOptions& options) {
            const std::span<const int> ends = list(index, count);
            return mpi::graph_create(comm, ends, list(edges, ends.empty() ? 0 : ends.back()), options);
        },
        [&] { return next(comm, count, index, edges, 0, made); });
};

constexpr auto adjacent = [](auto* next, MPI_Comm comm, int in, const int* sources, const int* in_weights,
                             int out, const int* destinations, const int* out_weights, MPI_Info info,
                             int reorder, MPI_Comm* made) {
    return construct(
        "MPI_Dist_graph_create_adjacent", comm, reorder, made,
        [&](const MapOptions& options) {
            return mpi::dist_graph_create_adjacent(comm, {list(sources, in), list(in_weights, in)},
                                                   {list(destinations, out), list(out_weights, out)}, info,
                                                   options);
        },
        [&] { return next(comm, in, sources, in_weights, out, destinations, out_weights, info, 0, made); });
};

constexpr auto distributed = [](auto* next, MPI_Comm comm, int count, const int* sources, const int* degrees,
                                const int* destinations, const int* weights, MPI_Info info, int reorder,
                                MPI_Comm* made) {
    return construct(
        "MPI_Dist_graph_create", comm, reorder, made,
        [&](const MapOptions& options) {
            const std::span<const int> counts = list(degrees, count);
            const int edges = std::accumulate(counts.begin(), counts.end(), 0);
            return mpi::dist_graph_create(comm, list(sources, count), counts,
                                          {list(destinations, edges), list(weights, edges)}, info, options);
        },
        [&] { return next(comm, count, sources, degrees, destinations, weights, info, 0, made); });
};
} // namespace
} // namespace topomgr::preload

using namespace topomgr::preload;
TOPOMGR_INTERPOSE(Cart_create, cart,
                  (MPI_Comm comm, int axes, const int* dims, const int* periods, int reorder, MPI_Comm* made),
                  (, comm, axes, dims, periods, reorder, made))
TOPOMGR_INTERPOSE(Graph_create, graph,
                  (MPI_Comm comm, int count, const int* index, const int* edges, int reorder, MPI_Comm* made),
                  (, comm, count, index, edges, reorder, made))
TOPOMGR_INTERPOSE(Dist_graph_create_adjacent, adjacent,
                  (MPI_Comm comm, int in, const int* sources, const int* in_weights, int out,
                   const int* destinations, const int* out_weights, MPI_Info info, int reorder,
                   MPI_Comm* made),
                  (, comm, in, sources, in_weights, out, destinations, out_weights, info, reorder, made))
TOPOMGR_INTERPOSE(Dist_graph_create, distributed,
                  (MPI_Comm comm, int count, const int* sources, const int* degrees, const int* destinations,
                   const int* weights, MPI_Info info, int reorder, MPI_Comm* made),
                  (, comm, count, sources, degrees, destinations, weights, info, reorder, made))
