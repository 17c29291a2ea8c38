#include "topomgr/mpi/preload/misuse.hpp"

#include "platforms/launch/shell_words.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/text/output_file.hpp"
#include "topomgr/mpi/interpose/group.hpp"
#include "topomgr/mpi/interpose/interpose.hpp"
#include "topomgr/mpi/preload/settings.hpp"

#include <atomic>
#include <bit>
#include <fstream>
#include <list>
#include <mutex>
#include <thread>

namespace topomgr::preload {
namespace {
using interpose::Channel;
using interpose::PeerGroup;

/// A renumbered communicator that nothing has been sent on.
struct Unused {
    Unused(const char* constructor, MPI_Comm parent, MPI_Comm made, TopoManager ranks)
        : call(constructor), comm(made), before({parent}), after({made}), job(std::move(ranks)),
          is_of_world(is_world_in_order(parent)) {}

    const char* call;
    /// MPI_COMM_NULL once it has been freed.
    MPI_Comm comm;
    PeerGroup before;
    PeerGroup after;
    TopoManager job;
    bool is_of_world;
    bool was_asked = false;
};

struct Watch {
    std::mutex mutex;
    std::list<Unused> unused;
};

/// Whether the list has any, which is all that a call costs in a program that uses what it makes.
std::atomic<bool> is_watching = false;

Watch& own_watch() {
    // Never destroyed, as that would call MPI while the process exits.
    static auto* const instance = new Watch;
    return *instance;
}

template <class Step>
void with_unused(const Step& step) {
    const std::lock_guard lock(own_watch().mutex);
    step(own_watch().unused);
    is_watching = !own_watch().unused.empty();
}

int size_of(MPI_Group group) {
    int size = 0;
    PMPI_Group_size(group, &size);
    return size;
}

std::string own_command_line() {
    std::vector<std::string> words{"env", "TOPOMGR_REORDER=off"};
    std::ifstream file("/proc/self/cmdline");
    for (std::string word; std::getline(file, word, '\0');) {
        words.push_back(word);
    }
    return shell_words(words);
}

/// The launch that starts each rank where its number would have gone.
std::string remedy(const Unused& unused) try {
    const int ranks = unused.job.rank_count();
    if (!unused.is_of_world || size_of(unused.after) != ranks) {
        throw InputError("only a placement of the whole world can be launched");
    }
    std::vector<std::int32_t> slots(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
        slots[rank] = unused.job.mapping().slot_of(unused.after.rank_in(unused.before, rank));
    }
    const Allocation& allocation = unused.job.allocation();
    write_file_atomically(
        "topomgr.hostfile",
        format_placement("hostfile", allocation, Mapping(std::move(slots), allocation.slot_count())));
    return "topomgr run --mapping topomgr.hostfile -- " + own_command_line();
} catch (const std::exception&) {
    return "topomgr run --record traffic -- " + own_command_line() +
           ", and then with --graph in place of --record";
}

void stop(const Unused& unused, Channel channel, int peer) {
    // The first to stop ends the job, so most ranks never repeat it.
    int rank = 0;
    PMPI_Group_rank(unused.before, &rank);
    std::this_thread::sleep_for(std::chrono::milliseconds(100) * std::bit_width(unsigned(rank)));
    interpose::say({"stopping: this program passed reorder=1 to ", unused.call,
                    ", asked the new communicator for ranks, freed it unused, and now names rank ",
                    std::to_string(peer),
                    " on the old one, where that is another process. For the same gain, launch it as:\n  ",
                    remedy(unused)});
    PMPI_Abort(channel.comm != MPI_COMM_NULL ? channel.comm : MPI_COMM_WORLD, 1);
}

/// A sink for the calls' descriptions.
struct Suspicion {
    std::list<Unused>& unused;

    void uses(Channel channel) const {
        unused.remove_if(
            [&](const Unused& entry) { return entry.comm == channel.comm && entry.comm != MPI_COMM_NULL; });
    }
    void moves(Channel channel, auto...) const { uses(channel); }
    void joins(MPI_Comm comm, auto...) const { uses({comm}); }

    void names(Channel channel, int peer) const {
        uses(channel);
        for (const Unused& entry : unused) {
            if (entry.comm == MPI_COMM_NULL && channel != Channel() && peer >= 0 &&
                peer < size_of(entry.after) && entry.after.rank_in(entry.before, peer) != peer) {
                int relation = MPI_UNEQUAL;
                PMPI_Group_compare(PeerGroup(channel), entry.before, &relation);
                if (relation == MPI_IDENT) {
                    stop(entry, channel, peer);
                }
            }
        }
    }
};

constexpr auto ask = [](auto* next, MPI_Comm comm, auto... arguments) {
    if (is_watching) {
        with_unused([&](std::list<Unused>& unused) {
            for (Unused& entry : unused) {
                entry.was_asked |= entry.comm == comm;
            }
        });
    }
    return next(comm, arguments...);
};

constexpr auto free_comm = [](auto* next, MPI_Comm* comm) {
    if (is_watching && comm != nullptr) {
        with_unused([&](std::list<Unused>& unused) {
            unused.remove_if([&](const Unused& entry) { return entry.comm == *comm && !entry.was_asked; });
            for (Unused& entry : unused) {
                entry.comm = entry.comm == *comm ? MPI_COMM_NULL : entry.comm;
            }
        });
    }
    return next(comm);
};

/// Their groups must be freed while MPI runs.
constexpr auto finalize = [](auto* next, auto... arguments) {
    with_unused([](std::list<Unused>& unused) { unused.clear(); });
    return next(arguments...);
};
} // namespace

void watch_renumbered(const char* call, MPI_Comm parent, MPI_Comm made, const TopoManager& job) {
    with_unused([&](std::list<Unused>& unused) { unused.emplace_back(call, parent, made, job); });
}

void note_new_topology(MPI_Comm parent) {
    if (is_watching) {
        with_unused([&](std::list<Unused>& unused) {
            unused.remove_if(
                [&](const Unused& entry) { return entry.comm == parent || entry.comm == MPI_COMM_NULL; });
        });
    }
}
} // namespace topomgr::preload

namespace topomgr::interpose {
struct Observer {
    template <class Call, class Describe>
    static int watch(const Call& call, const Describe& describe) {
        try {
            if (preload::is_watching.load(std::memory_order_relaxed)) {
                preload::with_unused([&](std::list<preload::Unused>& unused) {
                    const preload::Suspicion sink{unused};
                    describe(sink);
                });
            }
        } catch (const std::bad_alloc&) {
            return MPI_ERR_NO_MEM;
        }
        return call();
    }

    static int post(const auto& call, const auto& describe) { return watch(call, describe); }
    static int prepare(const auto& call, const auto& describe, const MPI_Request* /*request*/) {
        return watch(call, describe);
    }
};
} // namespace topomgr::interpose

#include "topomgr/mpi/interpose/call_table.hpp"

// clang-format off
TOPOMGR_ONE(File_open, 5, watched, uses<0>)
TOPOMGR_INTERPOSE(Comm_rank, 2, topomgr::preload::ask)
TOPOMGR_INTERPOSE(Cart_get, 5, topomgr::preload::ask)
TOPOMGR_INTERPOSE(Cart_rank, 3, topomgr::preload::ask)
TOPOMGR_INTERPOSE(Cart_shift, 5, topomgr::preload::ask)
TOPOMGR_INTERPOSE(Graph_neighbors, 4, topomgr::preload::ask)
TOPOMGR_INTERPOSE(Dist_graph_neighbors, 7, topomgr::preload::ask)
TOPOMGR_INTERPOSE(Comm_free, 1, topomgr::preload::free_comm)
TOPOMGR_INTERPOSE(Comm_disconnect, 1, topomgr::preload::free_comm)
TOPOMGR_INTERPOSE(Finalize, 0, topomgr::preload::finalize)
#ifdef TOPOMGR_HAS_SESSIONS
TOPOMGR_INTERPOSE(Session_finalize, 1, topomgr::preload::finalize)
#endif
// clang-format on
