#pragma once
#include "topomgr/c/detail/bridge.hpp"
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/reorder.hpp"

// The arrays of MPI's constructors, checked and turned into spans.
namespace topomgr::mpi {
/// Null weights stand for MPI_UNWEIGHTED.
inline Neighbours neighbours(int count, const int* ranks, const int* weights) {
    if (weights == nullptr || weights == MPI_UNWEIGHTED) {
        return {c::array(ranks, count)};
    }
    if (weights == MPI_WEIGHTS_EMPTY && count > 0) {
        throw InputError("it passed " + std::to_string(count) + " edges without their weights");
    }
    return {c::array(ranks, count), c::array(weights, count)};
}

inline int total_of(std::span<const int> degrees) {
    std::int64_t total = 0;
    for (const int degree : degrees) {
        if (degree < 0) {
            throw InputError("a degree is negative: " + std::to_string(degree));
        }
        total += degree;
    }
    return as_count(total);
}
} // namespace topomgr::mpi
