#include "topomgr/mpi/preload/recorder.hpp"

#include "topomgr/io/text/output_file.hpp"
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/preload/interpose.hpp"

#include <atomic>
#include <memory>

namespace topomgr::preload {
namespace {
constexpr const char* file_variable = "TOPOMGR_TRAFFIC";
std::atomic<bool> has_lost_send = false;

/// Matrix Market, because it states the number of ranks even if the last are silent.
std::string format_traffic(int ranks, const std::vector<Edge>& sends) {
    using std::to_string;
    std::string text = "%%MatrixMarket matrix coordinate integer general\n"
                       "% Sender, receiver and bytes. Ranks count from 1 here.\n" +
                       to_string(ranks) + ' ' + to_string(ranks) + ' ' + to_string(sends.size()) + '\n';
    for (const Edge& send : sends) {
        text += to_string(send.from + 1) + ' ' + to_string(send.to + 1) + ' ' + to_string(send.weight) + '\n';
    }
    return text;
}

std::vector<Edge> complete_sends(int rank) {
    if (!Recorder::is_wanted()) {
        throw InputError(std::string(file_variable) + " is not set there; pass it to every rank");
    }
    if (has_lost_send) {
        throw Error("a send could not be recorded");
    }
    return Recorder::instance().sends(rank);
}
} // namespace

bool Recorder::is_wanted() noexcept {
    static const bool wanted = !setting(file_variable).empty();
    return wanted;
}

Recorder& Recorder::instance() {
    static auto* const recorder = new Recorder;
    return *recorder;
}

void Recorder::note_lost_send() noexcept {
    has_lost_send = true;
}

void Recorder::add(MPI_Count count, MPI_Datatype type, int to, MPI_Comm comm, const MPI_Request* persistent) {
    if (to == MPI_PROC_NULL || count == 0) {
        return;
    }
    MPI_Count size = 0;
    TOPOMGR_MPI(MPI_Type_size_x, type, &size);
    const std::lock_guard lock(mutex_);
    const Send send{world_rank(comm, to), size * count};
    if (send.to == MPI_UNDEFINED || send.bytes == 0) {
        return;
    }
    if (persistent != nullptr) {
        persistent_[*persistent] = send;
    } else {
        bytes_to_[send.to] += send.bytes;
    }
}

void Recorder::start(std::span<const MPI_Request> before, const MPI_Request* now) {
    const std::lock_guard lock(mutex_);
    for (std::size_t index = 0; index < before.size(); ++index) {
        if (auto entry = persistent_.extract(before[index])) {
            bytes_to_[entry.mapped().to] += entry.mapped().bytes;
            entry.key() = now[index];
            persistent_.insert(std::move(entry));
        }
    }
}

void Recorder::forget(MPI_Request request) {
    const std::lock_guard lock(mutex_);
    persistent_.erase(request);
}

std::vector<Edge> Recorder::sends(int own_rank) {
    const std::lock_guard lock(mutex_);
    std::vector<Edge> result;
    for (const auto& [to, bytes] : bytes_to_) {
        result.push_back({own_rank, to, bytes});
    }
    return result;
}

Recorder::Peers& Recorder::peers_of(MPI_Comm comm) {
    if (peers_key_ == MPI_KEYVAL_INVALID) {
        const auto free_peers = [](MPI_Comm, int, void* peers, void*) -> int {
            delete static_cast<Peers*>(peers);
            return MPI_SUCCESS;
        };
        TOPOMGR_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, free_peers, &peers_key_, nullptr);
    }
    Peers* peers = nullptr;
    int found = 0;
    TOPOMGR_MPI(MPI_Comm_get_attr, comm, peers_key_, &peers, &found);
    if (found == 0) {
        auto made = std::make_unique<Peers>();
        TOPOMGR_MPI(MPI_Comm_set_attr, comm, peers_key_, made.get());
        peers = made.release();
    }
    return *peers;
}

int Recorder::world_rank(MPI_Comm comm, int rank) {
    if (comm == MPI_COMM_WORLD) {
        return rank;
    }
    if (!mpi::world_is_running()) {
        return MPI_UNDEFINED;
    }
    const auto [entry, is_new] = peers_of(comm).try_emplace(rank, MPI_UNDEFINED);
    if (is_new) {
        int is_inter = 0;
        MPI_Group group = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
        MPI_Comm_test_inter(comm, &is_inter);
        (is_inter != 0 ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &group);
        MPI_Comm_group(MPI_COMM_WORLD, &world);
        MPI_Group_translate_ranks(group, 1, &rank, world, &entry->second);
        MPI_Group_free(&group);
        MPI_Group_free(&world);
    }
    return entry->second;
}

void write_traffic() noexcept {
    int rank = 0;
    try {
        if (!mpi::world_is_running()) {
            return;
        }
        rank = mpi::rank_in(MPI_COMM_WORLD);
        if (mpi::everywhere(MPI_COMM_WORLD, !Recorder::is_wanted())) {
            return;
        }
        std::vector<Edge> own;
        mpi::collectively(MPI_COMM_WORLD, [&] { own = complete_sends(rank); });
        const std::vector<Edge> sends = mpi::gather<Edge>(MPI_COMM_WORLD, own);
        if (rank == 0) {
            write_file_atomically(std::string(setting(file_variable)),
                                  format_traffic(mpi::size_of(MPI_COMM_WORLD), sends));
        }
    } catch (const std::exception& error) {
        if (rank == 0) {
            say("no traffic is written: ", error.what());
        }
    }
}
} // namespace topomgr::preload
