#pragma once
#include "topomgr/allocation.hpp"
#include "topomgr/export.hpp"
#include "topomgr/machine_options.hpp"
#include "topomgr/node_options.hpp"
#include "topomgr/option.hpp"
#include "topomgr/time_model.hpp"
#include "topomgr/topo_manager.hpp"

#include <span>
#include <string>
#include <string_view>

namespace topomgr {
/// A job as the user describes it. The fields hold the text of the command-line options of the same names.
struct TOPOMGR_API JobOptions : MachineOptions, NodeOptions {
    /// A placement file; without one, ranks are in the launcher's order.
    std::string mapping;
    /// Changes to the time model: a file, settings such as "overhead=1.2us", or a file and then settings.
    std::string model;

    /// From the TOPOMGR_ variables.
    static JobOptions from_environment();
    /// Sets the option of that name ("node-layout" or "node_layout"), or throws InputError. Setting "hosts"
    /// clears "allocation" and the other way round, so that either overrides an inherited value of the other.
    void set(std::string_view name, std::string value);
};

TOPOMGR_API std::span<const Option<JobOptions>> job_option_table();
/// "node-layout" gives "TOPOMGR_NODE_LAYOUT".
TOPOMGR_API std::string variable_name(std::string_view option_name);

/// The job's nodes, slots and node layouts.
///
/// Outside a job and with no machine described, that is this machine with its own layout. A host file or a
/// rankfile in `mapping` supplies the hosts if nothing else does, and a rankfile puts its ranks on its cores.
TOPOMGR_API Allocation make_allocation(const JobOptions& options);
/// The same, and where they were found.
TOPOMGR_API Allocation make_allocation(const JobOptions& options, MachineSources& sources);
/// The same, with ranks placed by `mapping`.
TOPOMGR_API TopoManager make_topo_manager(const JobOptions& options);
/// The network's default parameters, changed by those saved with the machine, and then by `model`.
TOPOMGR_API TimeModel make_time_model(const JobOptions& options, const Network& network);
} // namespace topomgr
