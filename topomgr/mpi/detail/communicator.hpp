#pragma once
#include "topomgr/error.hpp"

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace topomgr::mpi {
/// Throws an Error that names the call unless it succeeded.
void check(int status, const char* call);
#define TOPOMGR_MPI(call, ...) ::topomgr::mpi::check(call(__VA_ARGS__), #call)

/// Throws unless MPI is running and this is an intra-communicator.
void require_usable(MPI_Comm comm);
int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);

/// A communicator of our own, which lasts for one collective call.
class Split {
public:
    Split(MPI_Comm parent, int colour, int key);
    /// The ranks that share memory.
    explicit Split(MPI_Comm parent);
    Split(const Split&) = delete;
    Split& operator=(const Split&) = delete;
    ~Split();

    operator MPI_Comm() const { return comm_; }
    /// Leaves it to the caller to free.
    MPI_Comm release();

private:
    MPI_Comm comm_ = MPI_COMM_NULL;
};

/// Collective: if any rank passes a message, all throw that of the lowest.
void throw_first_failure(MPI_Comm comm, const std::string& own_failure);

/// Collective: runs a local step, and fails on every rank if it fails on one.
template <class Step>
void collectively(MPI_Comm comm, const Step& step) {
    std::string failure;
    try {
        step();
    } catch (const std::exception& error) {
        failure = "rank " + std::to_string(rank_in(comm)) + ": " + error.what();
    }
    throw_first_failure(comm, failure);
}

/// Collective: the root's list, whatever length the others' have. Entries are copied as bytes.
template <class List>
void broadcast(MPI_Comm comm, int root, List& list);
/// Collective: every rank's list, one after the other, on rank 0.
template <class Value>
std::vector<Value> gather(MPI_Comm comm, std::span<const Value> own);
std::vector<std::string> all_gather(MPI_Comm comm, const std::string& own);

/// A datatype of so many bytes, which keeps counts small.
class Bytes {
public:
    explicit Bytes(int count);
    Bytes(const Bytes&) = delete;
    Bytes& operator=(const Bytes&) = delete;
    ~Bytes() { MPI_Type_free(&type_); }
    operator MPI_Datatype() const { return type_; }

private:
    MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

/// Collective: throws on every rank if the counts add up to more than one message can hold.
void require_total_fits(MPI_Comm comm, std::int64_t own_count);
/// Where each count starts, and then their total.
std::vector<int> starts_of(const std::vector<int>& counts);

template <class List>
void broadcast(MPI_Comm comm, int root, List& list) {
    int length = static_cast<int>(list.size());
    TOPOMGR_MPI(MPI_Bcast, &length, 1, MPI_INT, root, comm);
    list.resize(length);
    TOPOMGR_MPI(MPI_Bcast, list.data(), length, Bytes(sizeof list[0]), root, comm);
}

template <class Value>
std::vector<Value> gather(MPI_Comm comm, std::span<const Value> own) {
    require_total_fits(comm, std::ssize(own));
    const int count = static_cast<int>(own.size());
    std::vector<int> counts(rank_in(comm) == 0 ? size_of(comm) : 0);
    TOPOMGR_MPI(MPI_Gather, &count, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, comm);
    const std::vector<int> starts = starts_of(counts);
    std::vector<Value> all;
    collectively(comm, [&] { all.resize(starts.back()); });
    const Bytes type(sizeof(Value));
    TOPOMGR_MPI(MPI_Gatherv, own.data(), count, type, all.data(), counts.data(), starts.data(), type, 0,
                comm);
    return all;
}
} // namespace topomgr::mpi
