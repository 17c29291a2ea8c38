#include "topomgr/mpi/detail/communicator.hpp"

#include <array>
#include <climits>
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

void require_usable(MPI_Comm comm) {
    int started = 0, finished = 0, is_inter = 0;
    TOPOMGR_MPI(MPI_Initialized, &started);
    TOPOMGR_MPI(MPI_Finalized, &finished);
    if (started == 0 || finished != 0) {
        throw InputError("MPI is not running; call this between MPI_Init and MPI_Finalize");
    }
    if (comm != MPI_COMM_NULL) {
        TOPOMGR_MPI(MPI_Comm_test_inter, comm, &is_inter);
    }
    if (comm == MPI_COMM_NULL || is_inter != 0) {
        throw InputError("expected an intra-communicator, but got an inter-communicator or MPI_COMM_NULL");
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

void throw_first_failure(MPI_Comm comm, const std::string& own_failure) {
    int first = own_failure.empty() ? INT_MAX : rank_in(comm);
    TOPOMGR_MPI(MPI_Allreduce, MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
    if (first != INT_MAX) {
        std::string failure = own_failure;
        broadcast(comm, first, failure);
        throw InputError(failure);
    }
}

void require_total_fits(MPI_Comm comm, std::int64_t own_count) {
    TOPOMGR_MPI(MPI_Allreduce, MPI_IN_PLACE, &own_count, 1, MPI_INT64_T, MPI_SUM, comm);
    if (own_count > INT_MAX) {
        throw InputError("the ranks pass " + std::to_string(own_count) +
                         " entries in all, and the limit is " + std::to_string(INT_MAX));
    }
}

std::vector<int> starts_of(const std::vector<int>& counts) {
    std::vector<int> starts{0};
    for (const int count : counts) {
        starts.push_back(starts.back() + count);
    }
    return starts;
}

std::vector<std::string> all_gather(MPI_Comm comm, const std::string& own) {
    const int length = static_cast<int>(own.size());
    std::vector<int> lengths(size_of(comm));
    TOPOMGR_MPI(MPI_Allgather, &length, 1, MPI_INT, lengths.data(), 1, MPI_INT, comm);
    const std::vector<int> starts = starts_of(lengths);
    std::string all(starts.back(), '\0');
    TOPOMGR_MPI(MPI_Allgatherv, own.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(),
                MPI_BYTE, comm);
    std::vector<std::string> texts(lengths.size());
    for (std::size_t rank = 0; rank < texts.size(); ++rank) {
        texts[rank] = all.substr(starts[rank], lengths[rank]);
    }
    return texts;
}
} // namespace topomgr::mpi
