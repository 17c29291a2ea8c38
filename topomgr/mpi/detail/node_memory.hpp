#pragma once
#include <mpi.h>

#include <string_view>
#include <vector>

namespace topomgr::mpi {
/// Bytes that the ranks of a node read together: in a shared window, or in a copy each if MPI can make none.
/// The destructor never communicates, so it leaves a window in place.
class NodeMemory {
public:
    /// Collective on the node, and called once: see NodeRuntime::share.
    std::string_view share(MPI_Comm node, std::string_view bytes);
    /// Collective on the same ranks. A repeat does nothing.
    void free();

private:
    MPI_Win window_ = MPI_WIN_NULL;
    std::vector<char> own_copy_;
};
} // namespace topomgr::mpi
