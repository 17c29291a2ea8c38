#pragma once
#include "platforms/networks/fabric/wiring.hpp"

namespace topomgr {
/// Keeps the adapters that `rails` selects, and the hosts that still have one. It is a host list of adapter
/// names ("mlx5_0"), adapters with a port ("mlx5_0:2") and leaf switches; after "^", those to leave out.
void select_rails(Wiring& wiring, std::string_view rails);

/// Leaves out the adapters of a network that only makes hosts look nearer than the job's traffic finds them,
/// such as one switch for storage beside a tree, and says so among the assumptions.
void leave_out_storage_rails(Wiring& wiring);
} // namespace topomgr
