// Counts what the program's calls send, and times them.
#include "topomgr/mpi/interpose/interpose.hpp"
#include "topomgr/mpi/record/thread_log.hpp"

#include <boost/container/small_vector.hpp>

#include <span>

namespace topomgr::record {
namespace {
/// A sink that calls add(channel, act, peer, bytes) for what is to be recorded.
template <class Add>
struct Events {
    Add add;

    void uses(Channel /*channel*/) const {}
    void names(Channel /*channel*/, int /*peer*/) const {}

    void moves(Channel channel, Act act, int peer, MPI_Count count, MPI_Datatype type) const {
        if (peer != MPI_PROC_NULL) {
            add(channel, act, peer, bytes_of(count, type));
        }
    }

    void joins(MPI_Comm comm, Act act, int root, MPI_Count count, MPI_Datatype type) const {
        const interpose::Shape shape(comm);
        const bool has_root = act >= Act::broadcast;
        if (shape.is_inter != 0) {
            join_two_groups(comm, shape, act, root, count, type);
        } else if (shape.size > 1 && (!has_root || root == shape.rank)) {
            add({comm}, act, 0, bytes_of(count, type));
        } else if (shape.size > 1) {
            group_number(comm);
        }
    }

private:
    static std::int64_t bytes_of(MPI_Count count, MPI_Datatype type) {
        MPI_Count size = 0;
        if (count > 0) {
            PMPI_Type_size_x(type, &size);
        }
        return count * size;
    }

    /// As the messages that must at least cross between them.
    void join_two_groups(MPI_Comm comm, const interpose::Shape& shape, Act act, int root, MPI_Count count,
                         MPI_Datatype type) const {
        if (act == Act::alltoall) {
            for (int peer = 0; peer < shape.peers; ++peer) {
                moves({comm}, Act::fetch, peer, count, type);
            }
        } else if (act < Act::broadcast) {
            moves({comm}, Act::fetch, shape.rank % shape.peers, count, type);
        } else if (shape.faces(root)) {
            moves({comm}, act == Act::reduce ? Act::send : Act::fetch, root, count, type);
        }
    }
};
template <class Add>
Events(Add) -> Events<Add>;

template <class Step>
void unless_starved(const Step& step) noexcept {
    try {
        step();
    } catch (const std::bad_alloc&) {
        is_starved = true;
    }
}

/// Calls count(log, phase) if the call succeeds while a phase is being recorded.
template <class Call, class Count>
int timed(const Call& call, const Count& count) {
    if (phases.is_paused()) {
        return call();
    }
    const Nanoseconds start = roughly_now();
    const int status = call();
    const Nanoseconds end = roughly_now();
    if (const int phase = phases.at(end); phase != 0) {
        unless_starved([&] {
            ThreadLog& log = ThreadLog::own();
            if (end != start) {
                log.add_time(phase, phases.within_window(start, end));
            }
            if (status == MPI_SUCCESS) {
                count(log, phase);
            }
        });
    }
    return status;
}

/// What each persistent request sends when it starts. One thread may start what another has made.
struct Prepared {
    std::mutex mutex;
    std::unordered_map<MPI_Request, std::vector<Event>> events;
};

Prepared& prepared_requests() {
    static auto* const instance = new Prepared;
    return *instance;
}

int start_requests(std::span<MPI_Request> requests, const auto& call) {
    // Open MPI may replace a request as it starts it.
    boost::container::small_vector<MPI_Request, 16> before;
    unless_starved([&] { before.assign(requests.begin(), requests.end()); });
    ThreadLog* log = nullptr;
    int phase = 0;
    const int status =
        timed(call, [&](ThreadLog& own, int now) { std::tie(log, phase) = std::pair(&own, now); });
    unless_starved([&] {
        Prepared& prepared = prepared_requests();
        const std::lock_guard lock(prepared.mutex);
        for (std::size_t index = 0; index < std::min(before.size(), requests.size()); ++index) {
            const auto entry = prepared.events.find(before[index]);
            if (entry == prepared.events.end()) {
                continue;
            }
            for (const Event& event : log != nullptr ? std::span(entry->second) : std::span<Event>()) {
                log->add(phase, event);
            }
            if (requests[index] != entry->first) {
                auto moved = prepared.events.extract(entry);
                moved.key() = requests[index];
                prepared.events.insert(std::move(moved));
            }
        }
    });
    return status;
}

constexpr auto start_one = [](auto* next, MPI_Request* request) {
    return start_requests({request, request != nullptr ? 1U : 0U}, [&] { return next(request); });
};

constexpr auto start_all = [](auto* next, int count, MPI_Request* requests) {
    return start_requests({requests, std::size_t(requests != nullptr ? std::max(count, 0) : 0)},
                          [&] { return next(count, requests); });
};

constexpr auto free_request = [](auto* next, MPI_Request* request) {
    if (request != nullptr) {
        unless_starved([&] {
            const std::lock_guard lock(prepared_requests().mutex);
            prepared_requests().events.erase(*request);
        });
    }
    return next(request);
};

constexpr auto wait = [](auto* next, auto... arguments) {
    return timed([&] { return next(arguments...); }, [](ThreadLog&, int) {});
};
} // namespace
} // namespace topomgr::record

namespace topomgr::interpose {
struct Observer {
    template <class Call, class Describe>
    static int watch(const Call& call, const Describe& describe) {
        return record::timed(call, [&](record::ThreadLog& log, int phase) {
            const record::Events sink{[&](Channel channel, Act act, int peer, std::int64_t bytes) {
                log.add(phase, channel, act, peer, bytes);
            }};
            describe(sink);
        });
    }

    static int post(const auto& call, const auto& /*describe*/) { return call(); }

    /// Also during a pause, since the request may be started after it.
    template <class Call, class Describe>
    static int prepare(const Call& call, const Describe& describe, const MPI_Request* request) {
        const int status = call();
        record::unless_starved([&] {
            std::vector<record::Event> events;
            const record::Events sink{[&](Channel channel, Act act, int peer, std::int64_t bytes) {
                if (const std::optional<std::int64_t> other = record::resolve(channel, act, peer)) {
                    events.push_back({act, *other, bytes});
                }
            }};
            if (status == MPI_SUCCESS) {
                describe(sink);
                const std::lock_guard lock(record::prepared_requests().mutex);
                record::prepared_requests().events[*request] = std::move(events);
            }
        });
        return status;
    }
};
} // namespace topomgr::interpose

#include "topomgr/mpi/interpose/call_table.hpp"

// clang-format off
TOPOMGR_INTERPOSE(Start, 1, topomgr::record::start_one)
TOPOMGR_INTERPOSE(Startall, 2, topomgr::record::start_all)
TOPOMGR_INTERPOSE(Request_free, 1, topomgr::record::free_request)

#define TOPOMGR_WAIT(name, arity) TOPOMGR_INTERPOSE(name, arity, topomgr::record::wait)
TOPOMGR_WAIT(Wait, 2) TOPOMGR_WAIT(Waitall, 3) TOPOMGR_WAIT(Waitany, 4) TOPOMGR_WAIT(Waitsome, 5)
TOPOMGR_WAIT(Test, 3) TOPOMGR_WAIT(Testall, 4) TOPOMGR_WAIT(Testany, 5) TOPOMGR_WAIT(Testsome, 5)
TOPOMGR_WAIT(Mrecv, 5) TOPOMGR_WAIT(Request_get_status, 3) TOPOMGR_WAIT(Buffer_detach, 2)
TOPOMGR_WAIT(Win_fence, 2) TOPOMGR_WAIT(Win_free, 1) TOPOMGR_WAIT(Win_start, 3) TOPOMGR_WAIT(Win_complete, 1)
TOPOMGR_WAIT(Win_wait, 1) TOPOMGR_WAIT(Win_test, 2) TOPOMGR_WAIT(Win_lock, 4) TOPOMGR_WAIT(Win_unlock, 2)
TOPOMGR_WAIT(Win_lock_all, 2) TOPOMGR_WAIT(Win_unlock_all, 1) TOPOMGR_WAIT(Win_flush, 2)
TOPOMGR_WAIT(Win_flush_all, 1) TOPOMGR_WAIT(Win_flush_local, 2) TOPOMGR_WAIT(Win_flush_local_all, 1)
    // clang-format on
