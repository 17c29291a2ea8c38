#pragma once
#include "topomgr/error.hpp"

#include <mpi.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace topomgr::mpi {
/// Throws an Error that names the call unless it succeeded.
void check(int status, const char* call);
#define TOPOMGR_MPI(call, ...) ::topomgr::mpi::check(call(__VA_ARGS__), #call)

/// Between MPI_Init and MPI_Finalize. A program that uses only sessions has no world.
bool world_is_running() noexcept;
/// Null for an intra-communicator of a running MPI.
const char* why_unusable(MPI_Comm comm) noexcept;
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

/// A communicator's error handler, as it was when this was made.
class ErrorHandler {
public:
    explicit ErrorHandler(MPI_Comm comm) { MPI_Comm_get_errhandler(comm, &handler_); }
    ErrorHandler(const ErrorHandler&) = delete;
    ErrorHandler& operator=(const ErrorHandler&) = delete;
    ~ErrorHandler() { MPI_Errhandler_free(&handler_); }
    operator MPI_Errhandler() const { return handler_; }

private:
    MPI_Errhandler handler_ = MPI_ERRHANDLER_NULL;
};

/// Collective: if any rank passes a failure, all throw that of the lowest, as std::bad_alloc or else as an
/// InputError that names the rank.
void throw_first_failure(MPI_Comm comm, const std::exception_ptr& own_failure);

/// Collective: runs a local step, and fails on every rank if it fails on one. Between two collective calls,
/// whatever may throw or allocate belongs in such a step; a rank that left alone would hang the others.
template <class Step>
void collectively(MPI_Comm comm, const Step& step) {
    std::exception_ptr failure;
    try {
        step();
    } catch (...) {
        failure = std::current_exception();
    }
    throw_first_failure(comm, failure);
}

/// Collective: whether it holds on every rank.
bool everywhere(MPI_Comm comm, bool holds);

/// Collective: the root's list, whatever length the others' have. Entries are copied as bytes.
template <class List>
void broadcast(MPI_Comm comm, int root, List& list);
/// Collective: every rank's list, one after the other, on rank 0.
template <class Value>
std::vector<Value> gather(MPI_Comm comm, std::span<const Value> own);
/// Collective: the caller's part of rank 0's list, which `counts` divides there.
template <class Value>
std::vector<Value> scatter(MPI_Comm comm, std::span<const Value> all, const std::vector<int>& counts);
/// Calls `meet` between its allocations and each of its collective calls.
std::vector<std::string> all_gather(
    MPI_Comm comm, const std::string& own, const std::function<void()>& meet = [] {});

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

/// Throws if it is more than one of MPI's messages can hold.
int as_count(std::int64_t entries);
/// Where each count starts, and then their total.
std::vector<int> starts_of(const std::vector<int>& counts);

template <class List>
void broadcast(MPI_Comm comm, int root, List& list) {
    std::int64_t length = std::ssize(list);
    TOPOMGR_MPI(MPI_Bcast, &length, 1, MPI_INT64_T, root, comm);
    collectively(comm, [&] { list.resize(as_count(length)); });
    TOPOMGR_MPI(MPI_Bcast, list.data(), as_count(length), Bytes(sizeof list[0]), root, comm);
}

template <class Value>
std::vector<Value> gather(MPI_Comm comm, std::span<const Value> own) {
    int count = 0;
    std::vector<int> counts, starts;
    collectively(comm, [&] {
        count = as_count(std::ssize(own));
        counts.resize(rank_in(comm) == 0 ? size_of(comm) : 0);
    });
    TOPOMGR_MPI(MPI_Gather, &count, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, comm);
    std::vector<Value> all;
    collectively(comm, [&] {
        starts = starts_of(counts);
        all.resize(starts.back());
    });
    const Bytes type(sizeof(Value));
    TOPOMGR_MPI(MPI_Gatherv, own.data(), count, type, all.data(), counts.data(), starts.data(), type, 0,
                comm);
    return all;
}

template <class Value>
std::vector<Value> scatter(MPI_Comm comm, std::span<const Value> all, const std::vector<int>& counts) {
    int count = 0;
    TOPOMGR_MPI(MPI_Scatter, counts.data(), 1, MPI_INT, &count, 1, MPI_INT, 0, comm);
    std::vector<int> starts;
    std::vector<Value> own;
    collectively(comm, [&] {
        starts = starts_of(counts);
        own.resize(count);
    });
    const Bytes type(sizeof(Value));
    TOPOMGR_MPI(MPI_Scatterv, all.data(), counts.data(), starts.data(), type, own.data(), count, type, 0,
                comm);
    return own;
}
} // namespace topomgr::mpi
