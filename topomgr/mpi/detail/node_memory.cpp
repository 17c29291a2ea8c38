#include "topomgr/mpi/detail/node_memory.hpp"

#include "topomgr/mpi/detail/communicator.hpp"

#include <algorithm>

namespace topomgr::mpi {
namespace {
/// Collective. Null on all ranks if any has none, as with Open MPI's `--mca osc ucx` or `pt2pt`.
MPI_Win try_shared_window(MPI_Comm node, MPI_Aint own_size) {
    const ErrorHandler handler(node);
    TOPOMGR_MPI(MPI_Comm_set_errhandler, node, MPI_ERRORS_RETURN);
    MPI_Win window = MPI_WIN_NULL;
    char* own_base = nullptr;
    const int status = MPI_Win_allocate_shared(own_size, 1, MPI_INFO_NULL, node, &own_base, &window);
    TOPOMGR_MPI(MPI_Comm_set_errhandler, node, handler);
    return everywhere(node, status == MPI_SUCCESS) ? window : MPI_WIN_NULL;
}
} // namespace

std::string_view NodeMemory::share(MPI_Comm node, std::string_view bytes) {
    std::int64_t length = std::ssize(bytes);
    TOPOMGR_MPI(MPI_Bcast, &length, 1, MPI_INT64_T, 0, node);
    // MPI promises no alignment. Every process maps the window at the same offset within a page.
    constexpr int alignment = 64;
    const bool writes = rank_in(node) == 0;
    window_ = try_shared_window(node, writes ? length + alignment : 0);
    if (window_ == MPI_WIN_NULL) {
        collectively(node, [&] { own_copy_.assign(bytes.begin(), bytes.end()); });
        broadcast(node, 0, own_copy_);
        return {own_copy_.data(), own_copy_.size()};
    }
    char* base = nullptr;
    MPI_Aint size = 0;
    int unit = 0;
    TOPOMGR_MPI(MPI_Win_shared_query, window_, 0, &size, &unit, &base);
    base += -reinterpret_cast<std::uintptr_t>(base) % alignment;
    TOPOMGR_MPI(MPI_Win_fence, 0, window_);
    if (writes) {
        std::copy(bytes.begin(), bytes.end(), base);
    }
    TOPOMGR_MPI(MPI_Win_fence, MPI_MODE_NOSUCCEED, window_);
    return {base, static_cast<std::size_t>(length)};
}

void NodeMemory::free() {
    if (window_ != MPI_WIN_NULL) {
        TOPOMGR_MPI(MPI_Win_free, &window_);
    }
}
} // namespace topomgr::mpi
