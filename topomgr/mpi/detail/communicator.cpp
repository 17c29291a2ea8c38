#include "topomgr/mpi/detail/communicator.hpp"

#include <array>
#include <climits>
#include <cstdio>
#include <utility>

namespace topomgr::mpi {
void check(int status, const char* call) {
    if (status != MPI_SUCCESS) {
        std::array<char, MPI_MAX_ERROR_STRING> text{};
        int length = 0;
        MPI_Error_string(status, text.data(), &length);
        throw Error(std::string(call) + " failed: " + text.data());
    }
}

bool world_is_running() noexcept {
    int started = 0, finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return started != 0 && finished == 0;
}

const char* why_unusable(MPI_Comm comm) noexcept {
    int started = 0, is_inter = 0;
    MPI_Initialized(&started);
    // Only a session makes communicators before MPI_Init.
    const bool is_of_session =
        started == 0 && comm != MPI_COMM_WORLD && comm != MPI_COMM_SELF && comm != MPI_COMM_NULL;
    if (!is_of_session && !world_is_running()) {
        return "MPI is not running; call this between MPI_Init and MPI_Finalize";
    }
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter != 0) {
        return "expected an intra-communicator, but got an inter-communicator or MPI_COMM_NULL";
    }
    return nullptr;
}

void require_usable(MPI_Comm comm) {
    if (const char* reason = why_unusable(comm)) {
        throw InputError(reason);
    }
}

int rank_in(MPI_Comm comm) {
    int rank = 0;
    TOPOMGR_MPI(MPI_Comm_rank, comm, &rank);
    return rank;
}

int size_of(MPI_Comm comm) {
    int size = 0;
    TOPOMGR_MPI(MPI_Comm_size, comm, &size);
    return size;
}

Split::Split(MPI_Comm parent, int colour, int key) {
    TOPOMGR_MPI(MPI_Comm_split, parent, colour, key, &comm_);
}

Split::Split(MPI_Comm parent) {
    TOPOMGR_MPI(MPI_Comm_split_type, parent, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm_);
}

Split::~Split() {
    if (comm_ != MPI_COMM_NULL) {
        MPI_Comm_free(&comm_);
    }
}

MPI_Comm Split::release() {
    return std::exchange(comm_, MPI_COMM_NULL);
}

Bytes::Bytes(int count) {
    TOPOMGR_MPI(MPI_Type_contiguous, count, MPI_BYTE, &type_);
    TOPOMGR_MPI(MPI_Type_commit, &type_);
}

void throw_first_failure(MPI_Comm comm, const std::exception_ptr& own_failure) {
    int first = own_failure ? rank_in(comm) : INT_MAX;
    TOPOMGR_MPI(MPI_Allreduce, MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
    if (first == INT_MAX) {
        return;
    }
    // Of a fixed size, and left empty where memory has run out.
    std::array<char, 2048> message{};
    try {
        if (first == rank_in(comm)) {
            std::rethrow_exception(own_failure);
        }
    } catch (const std::bad_alloc&) {
    } catch (const std::exception& error) {
        std::snprintf(message.data(), message.size(), "rank %d: %s", first, error.what());
    } catch (...) {
        std::snprintf(message.data(), message.size(), "rank %d: an unknown exception", first);
    }
    TOPOMGR_MPI(MPI_Bcast, message.data(), message.size(), MPI_CHAR, first, comm);
    if (message[0] == '\0') {
        throw std::bad_alloc();
    }
    throw InputError(message.data());
}

bool everywhere(MPI_Comm comm, bool holds) {
    int all = holds ? 1 : 0;
    TOPOMGR_MPI(MPI_Allreduce, MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, comm);
    return all != 0;
}

int as_count(std::int64_t entries) {
    if (entries > INT_MAX) {
        throw InputError("the ranks pass " + std::to_string(entries) + " entries or more, and the limit is " +
                         std::to_string(INT_MAX));
    }
    return static_cast<int>(entries);
}

std::vector<int> starts_of(const std::vector<int>& counts) {
    std::vector<int> starts{0};
    for (const int count : counts) {
        starts.push_back(as_count(std::int64_t{starts.back()} + count));
    }
    return starts;
}

std::vector<std::string> all_gather(MPI_Comm comm, const std::string& own,
                                    const std::function<void()>& meet) {
    const int length = as_count(std::ssize(own));
    std::vector<int> lengths(size_of(comm));
    meet();
    TOPOMGR_MPI(MPI_Allgather, &length, 1, MPI_INT, lengths.data(), 1, MPI_INT, comm);
    const std::vector<int> starts = starts_of(lengths);
    std::string all(starts.back(), '\0');
    meet();
    TOPOMGR_MPI(MPI_Allgatherv, own.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(),
                MPI_BYTE, comm);
    std::vector<std::string> texts(lengths.size());
    for (std::size_t rank = 0; rank < texts.size(); ++rank) {
        texts[rank] = all.substr(starts[rank], lengths[rank]);
    }
    return texts;
}
} // namespace topomgr::mpi
