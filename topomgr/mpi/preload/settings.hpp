#pragma once
#include "topomgr/mpi/reorder.hpp"
#include "topomgr/topo_manager.hpp"

// The TOPOMGR_REORDER variables, and the output that they ask for.
namespace topomgr::preload {
enum class Mode { apply, report, off };

struct Settings {
    Mode mode = Mode::apply;
    Effort effort = Effort::normal;
    bool tells_gain = false;
    bool writes_placement = false;
};

bool is_world_in_order(MPI_Comm comm);

/// By this rank's own variables.
bool is_verbose() noexcept;

/// Collective: those of rank 0, so that all ranks take one path.
Settings agreed_settings(MPI_Comm comm);

/// On rank 0. It reports a failure of its own, which must not send it down another path than the others.
void tell_user(const Settings& settings, const char* call, MPI_Comm comm, const TopoManager& job,
               const mpi::Reordered& result) noexcept;
} // namespace topomgr::preload
