#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/node_options.hpp"
#include "topomgr/time_model.hpp"
#include "topomgr/topo_manager.hpp"

#include <string>
#include <string_view>

namespace topomgr {
/// A job as the user describes it. The fields hold the text of the command-line options of the same names,
/// and an empty one is not given.
struct TOPOMGR_API JobOptions : NodeOptions {
    std::string machine;
    std::string coordinates;
    std::string routes;
    std::string rails;
    std::string topology;
    std::string hosts;
    std::string allocation;
    std::string ppn;
    std::string mapping;
    std::string model;

    /// From the TOPOMGR_ variables.
    static JobOptions from_environment();
    /// Sets any job option ("node-layout" or "node_layout"), or throws InputError. Setting "hosts" clears
    /// "allocation" and the other way round, so that either overrides an inherited value of the other.
    void set(std::string_view name, std::string value);
};

/// The job's nodes, slots and node layouts.
///
/// Outside a job and with no machine described, that is this machine with its own layout. A host file or a
/// rankfile in `mapping` supplies the hosts if nothing else does, and a rankfile puts its ranks on its cores.
TOPOMGR_API Allocation make_allocation(const JobOptions& options);
/// The same, with ranks placed by `mapping`.
TOPOMGR_API TopoManager make_topo_manager(const JobOptions& options);
/// The network's default parameters, changed by those saved with the machine, and then by `model`.
TOPOMGR_API TimeModel make_time_model(const JobOptions& options, const Network& network);
} // namespace topomgr
