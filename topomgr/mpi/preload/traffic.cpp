// Records point-to-point sends among the world's ranks, and writes them at MPI_Finalize.
#include "topomgr/io/output_file.hpp"
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/preload/interpose.hpp"
#include "topomgr/task_graph.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <unordered_map>

namespace topomgr::preload {
namespace {
class Recorder {
public:
    /// Null unless TOPOMGR_TRAFFIC names a file. It is never destroyed, as programs finalize MPI while
    /// exiting.
    static Recorder* get() {
        static Recorder* const recorder = setting("TOPOMGR_TRAFFIC").empty() ? nullptr : new Recorder;
        return recorder;
    }

    /// With a `persistent` request, the send counts each time that it starts.
    void add(int count, MPI_Datatype type, int to, MPI_Comm comm, const MPI_Request* persistent = nullptr) {
        MPI_Count size = 0;
        MPI_Type_size_x(type, &size);
        const std::lock_guard lock(mutex_);
        const Send send{to == MPI_PROC_NULL ? MPI_UNDEFINED : world_rank(comm, to), size * count};
        if (persistent != nullptr) {
            persistent_[*persistent] = send;
        } else {
            count_send(send);
        }
    }

    /// Open MPI may replace a request as it starts it.
    void start(std::span<const MPI_Request> before, std::span<const MPI_Request> now) {
        const std::lock_guard lock(mutex_);
        for (std::size_t index = 0; index < before.size(); ++index) {
            if (auto entry = persistent_.extract(before[index])) {
                count_send(entry.mapped());
                entry.key() = now[index];
                persistent_.insert(std::move(entry));
            }
        }
    }

    void forget(MPI_Request request) {
        const std::lock_guard lock(mutex_);
        persistent_.erase(request);
    }

    [[nodiscard]] std::vector<Edge> sends(int own_rank) const {
        std::vector<Edge> result;
        for (const auto& [to, bytes] : bytes_to_) {
            result.push_back({own_rank, to, bytes});
        }
        return result;
    }

private:
    struct Send {
        int to;
        std::int64_t bytes;
    };
    /// The world ranks of a communicator's peers so far, kept as its attribute so that they go when it does.
    using Peers = std::unordered_map<int, int>;

    void count_send(Send send) {
        if (send.to != MPI_UNDEFINED && send.bytes > 0) {
            bytes_to_[send.to] += send.bytes;
        }
    }

    Peers& peers_of(MPI_Comm comm) {
        if (peers_key_ == MPI_KEYVAL_INVALID) {
            const auto free_peers = [](MPI_Comm, int, void* peers, void*) -> int {
                delete static_cast<Peers*>(peers);
                return MPI_SUCCESS;
            };
            MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_peers, &peers_key_, nullptr);
        }
        Peers* peers = nullptr;
        int found = 0;
        MPI_Comm_get_attr(comm, peers_key_, &peers, &found);
        if (found == 0) {
            peers = new Peers;
            MPI_Comm_set_attr(comm, peers_key_, peers);
        }
        return *peers;
    }

    int world_rank(MPI_Comm comm, int rank) {
        if (comm == MPI_COMM_WORLD) {
            return rank;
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

    std::mutex mutex_;
    std::map<int, std::int64_t> bytes_to_;
    std::unordered_map<MPI_Request, Send> persistent_;
    int peers_key_ = MPI_KEYVAL_INVALID;
};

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

void write_traffic() {
    const int rank = mpi::rank_in(MPI_COMM_WORLD);
    const Recorder* recorder = Recorder::get();
    try {
        int anyone_records = recorder != nullptr ? 1 : 0;
        TOPOMGR_MPI(MPI_Allreduce, MPI_IN_PLACE, &anyone_records, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (anyone_records == 0) {
            return;
        }
        mpi::throw_first_failure(MPI_COMM_WORLD, recorder != nullptr ? ""
                                                                     : "TOPOMGR_TRAFFIC is not set on rank " +
                                                                           std::to_string(rank));
        const std::vector<Edge> sends = mpi::gather<Edge>(MPI_COMM_WORLD, recorder->sends(rank));
        if (rank == 0) {
            write_file_atomically(setting("TOPOMGR_TRAFFIC"),
                                  format_traffic(mpi::size_of(MPI_COMM_WORLD), sends));
        }
    } catch (const std::exception& error) {
        if (rank == 0) {
            say(std::string("no traffic is written: ") + error.what());
        }
    }
}

template <class Record>
int after(int status, const Record& record) {
    if (Recorder* recorder = Recorder::get(); recorder != nullptr && status == MPI_SUCCESS) {
        record(*recorder);
    }
    return status;
}

constexpr auto send = [](auto* next, auto* data, int count, MPI_Datatype type, int to, auto... rest) {
    // Every form of send has one communicator, last or last but one.
    const std::tuple arguments(rest...);
    constexpr std::size_t comm_index = sizeof...(rest) == 2 ? 1 : sizeof...(rest) - 2;
    return after(next(data, count, type, to, rest...),
                 [&](Recorder& recorder) { recorder.add(count, type, to, std::get<comm_index>(arguments)); });
};

constexpr auto prepare = [](auto* next, const void* data, int count, MPI_Datatype type, int to, int tag,
                            MPI_Comm comm, MPI_Request* request) {
    return after(next(data, count, type, to, tag, comm, request),
                 [&](Recorder& recorder) { recorder.add(count, type, to, comm, request); });
};

int start_requests(std::span<MPI_Request> requests, const auto& call) {
    Recorder* recorder = Recorder::get();
    if (recorder == nullptr || requests.data() == nullptr) {
        return call();
    }
    const std::vector<MPI_Request> before(requests.begin(), requests.end());
    return after(call(), [&](Recorder&) { recorder->start(before, requests); });
}

constexpr auto start = [](auto* next, MPI_Request* request) {
    return start_requests({request, 1}, [&] { return next(request); });
};

constexpr auto start_all = [](auto* next, int count, MPI_Request* requests) {
    return start_requests({requests, static_cast<std::size_t>(std::max(count, 0))},
                          [&] { return next(count, requests); });
};

constexpr auto free_request = [](auto* next, MPI_Request* request) {
    if (Recorder* recorder = Recorder::get(); recorder != nullptr && request != nullptr) {
        recorder->forget(*request);
    }
    return next(request);
};

constexpr auto finalize = [](auto* next) {
    write_traffic();
    return next();
};
} // namespace
} // namespace topomgr::preload

using namespace topomgr::preload;

#define TOPOMGR_SEND_MODE(blocking, immediate)                                                               \
    TOPOMGR_INTERPOSE(blocking, send,                                                                        \
                      (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm),      \
                      (, data, count, type, to, tag, comm))                                                  \
    TOPOMGR_INTERPOSE(immediate, send,                                                                       \
                      (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,       \
                       MPI_Request* request),                                                                \
                      (, data, count, type, to, tag, comm, request))                                         \
    TOPOMGR_INTERPOSE(blocking##_init, prepare,                                                              \
                      (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,       \
                       MPI_Request* request),                                                                \
                      (, data, count, type, to, tag, comm, request))

TOPOMGR_SEND_MODE(Send, Isend)
TOPOMGR_SEND_MODE(Bsend, Ibsend)
TOPOMGR_SEND_MODE(Ssend, Issend)
TOPOMGR_SEND_MODE(Rsend, Irsend)
TOPOMGR_INTERPOSE(Sendrecv, send,
                  (const void* data, int count, MPI_Datatype type, int to, int tag, void* in, int in_count,
                   MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status* status),
                  (, data, count, type, to, tag, in, in_count, in_type, from, in_tag, comm, status))
TOPOMGR_INTERPOSE(Sendrecv_replace, send,
                  (void* data, int count, MPI_Datatype type, int to, int tag, int from, int in_tag,
                   MPI_Comm comm, MPI_Status* status),
                  (, data, count, type, to, tag, from, in_tag, comm, status))
TOPOMGR_INTERPOSE(Start, start, (MPI_Request * request), (, request))
TOPOMGR_INTERPOSE(Startall, start_all, (int count, MPI_Request* requests), (, count, requests))
TOPOMGR_INTERPOSE(Request_free, free_request, (MPI_Request * request), (, request))
TOPOMGR_INTERPOSE(Finalize, finalize, (), ())
