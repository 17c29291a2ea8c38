#pragma once
#include "topomgr/task_graph.hpp"

#include <mpi.h>

#include <map>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

namespace topomgr::preload {
/// The bytes that this process sends to each rank of the world. Any thread may call it.
class Recorder {
public:
    /// Whether TOPOMGR_TRAFFIC names a file.
    static bool is_wanted() noexcept;
    /// Never destroyed, as programs finalize MPI while exiting.
    static Recorder& instance();
    /// After this, no traffic is written.
    static void note_lost_send() noexcept;

    /// With a `persistent` request, the send counts each time that it starts.
    void add(MPI_Count count, MPI_Datatype type, int to, MPI_Comm comm,
             const MPI_Request* persistent = nullptr);
    /// Open MPI may replace a request as it starts it.
    void start(std::span<const MPI_Request> before, const MPI_Request* now);
    void forget(MPI_Request request);
    [[nodiscard]] std::vector<Edge> sends(int own_rank);

private:
    struct Send {
        int to;
        std::int64_t bytes;
    };
    /// The world ranks of a communicator's peers so far, kept as its attribute so that they go when it does.
    using Peers = std::unordered_map<int, int>;

    Peers& peers_of(MPI_Comm comm);
    /// MPI_UNDEFINED for a process outside the world.
    int world_rank(MPI_Comm comm, int rank);

    std::mutex mutex_;
    std::map<int, std::int64_t> bytes_to_;
    std::unordered_map<MPI_Request, Send> persistent_;
    int peers_key_ = MPI_KEYVAL_INVALID;
};

/// The program goes on even if there is no memory left to record its send.
template <class Record>
void if_recording(const Record& record) noexcept {
    try {
        if (Recorder::is_wanted()) {
            record(Recorder::instance());
        }
    } catch (const std::exception&) {
        Recorder::note_lost_send();
    }
}

/// Collective on the world: rank 0 writes what all have recorded, or says why not.
void write_traffic() noexcept;
} // namespace topomgr::preload
