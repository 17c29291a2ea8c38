// MPI's point-to-point sends, which the Recorder counts, and MPI_Finalize, which writes what it has counted.
#include "topomgr/mpi/preload/interpose.hpp"
#include "topomgr/mpi/preload/recorder.hpp"

#include <tuple>

namespace topomgr::preload {
namespace {
template <class Record>
int after(int status, const Record& record) {
    if (status == MPI_SUCCESS) {
        if_recording(record);
    }
    return status;
}

constexpr auto send = [](auto* next, auto* data, auto count, MPI_Datatype type, int to, auto... rest) {
    // Every form of send has one communicator, last or last but one.
    const std::tuple arguments(rest...);
    constexpr std::size_t comm_index = sizeof...(rest) == 2 ? 1 : sizeof...(rest) - 2;
    return after(next(data, count, type, to, rest...),
                 [&](Recorder& recorder) { recorder.add(count, type, to, std::get<comm_index>(arguments)); });
};

constexpr auto prepare = [](auto* next, const void* data, auto count, MPI_Datatype type, int to, int tag,
                            MPI_Comm comm, MPI_Request* request) {
    return after(next(data, count, type, to, tag, comm, request),
                 [&](Recorder& recorder) { recorder.add(count, type, to, comm, request); });
};

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
constexpr auto prepare_parts = [](auto* next, const void* data, int parts, MPI_Count count, MPI_Datatype type,
                                  int to, int tag, MPI_Comm comm, MPI_Info info, MPI_Request* request) {
    return after(next(data, parts, count, type, to, tag, comm, info, request),
                 [&](Recorder& recorder) { recorder.add(parts * count, type, to, comm, request); });
};
#endif

int start_requests(MPI_Request* requests, int count, const auto& call) {
    std::vector<MPI_Request> before;
    if_recording([&](Recorder&) {
        if (requests != nullptr && count > 0) {
            before.assign(requests, requests + count);
        }
    });
    return after(call(), [&](Recorder& recorder) { recorder.start(before, requests); });
}

constexpr auto start = [](auto* next, MPI_Request* request) {
    return start_requests(request, 1, [&] { return next(request); });
};

constexpr auto start_all = [](auto* next, int count, MPI_Request* requests) {
    return start_requests(requests, count, [&] { return next(count, requests); });
};

constexpr auto free_request = [](auto* next, MPI_Request* request) {
    if (request != nullptr) {
        if_recording([&](Recorder& recorder) { recorder.forget(*request); });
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

// `suffix` is empty where Count is int, and _c where it is MPI_Count.
#define TOPOMGR_SEND_MODE(blocking, immediate, suffix, Count)                                                \
    TOPOMGR_INTERPOSE(blocking##suffix, send,                                                                \
                      (const void* data, Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm),    \
                      (, data, count, type, to, tag, comm))                                                  \
    TOPOMGR_INTERPOSE(immediate##suffix, send,                                                               \
                      (const void* data, Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm,     \
                       MPI_Request* request),                                                                \
                      (, data, count, type, to, tag, comm, request))                                         \
    TOPOMGR_INTERPOSE(blocking##_init##suffix, prepare,                                                      \
                      (const void* data, Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm,     \
                       MPI_Request* request),                                                                \
                      (, data, count, type, to, tag, comm, request))

#define TOPOMGR_EXCHANGES(name, suffix, Count, ResultPointer)                                                \
    TOPOMGR_INTERPOSE(name##suffix, send,                                                                    \
                      (const void* data, Count count, MPI_Datatype type, int to, int tag, void* in,          \
                       Count in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,            \
                       ResultPointer result),                                                                \
                      (, data, count, type, to, tag, in, in_count, in_type, from, in_tag, comm, result))     \
    TOPOMGR_INTERPOSE(name##_replace##suffix, send,                                                          \
                      (void* data, Count count, MPI_Datatype type, int to, int tag, int from, int in_tag,    \
                       MPI_Comm comm, ResultPointer result),                                                 \
                      (, data, count, type, to, tag, from, in_tag, comm, result))

#define TOPOMGR_SENDS(suffix, Count)                                                                         \
    TOPOMGR_SEND_MODE(Send, Isend, suffix, Count)                                                            \
    TOPOMGR_SEND_MODE(Bsend, Ibsend, suffix, Count)                                                          \
    TOPOMGR_SEND_MODE(Ssend, Issend, suffix, Count)                                                          \
    TOPOMGR_SEND_MODE(Rsend, Irsend, suffix, Count)                                                          \
    TOPOMGR_EXCHANGES(Sendrecv, suffix, Count, MPI_Status*)

TOPOMGR_SENDS(, int)
// Open MPI 5 has these, but still counts as MPI 3.1.
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
TOPOMGR_EXCHANGES(Isendrecv, , int, MPI_Request*)
TOPOMGR_INTERPOSE(Psend_init, prepare_parts,
                  (const void* data, int parts, MPI_Count count, MPI_Datatype type, int to, int tag,
                   MPI_Comm comm, MPI_Info info, MPI_Request* request),
                  (, data, parts, count, type, to, tag, comm, info, request))
#endif
#if MPI_VERSION >= 4
TOPOMGR_SENDS(_c, MPI_Count)
TOPOMGR_EXCHANGES(Isendrecv, _c, MPI_Count, MPI_Request*)
#endif
TOPOMGR_INTERPOSE(Start, start, (MPI_Request * request), (, request))
TOPOMGR_INTERPOSE(Startall, start_all, (int count, MPI_Request* requests), (, count, requests))
TOPOMGR_INTERPOSE(Request_free, free_request, (MPI_Request * request), (, request))
TOPOMGR_INTERPOSE(Finalize, finalize, (), ())
