#pragma once
#include "topomgr/device.hpp"
#include "topomgr/support/environment.hpp"

#include <array>
#include <string>
#include <vector>

namespace topomgr {
/// A variable by which a communication library is kept to some NICs.
struct NicVariable {
    const char* name;
    /// What selects the NIC; empty for one of a kind that the variable does not choose among.
    std::string (*value_of)(const Device& nic);
    /// Whether the user's setting, which is not empty, leaves the library that value.
    bool (*allows)(std::string_view setting, const std::string& value);
    /// The setting that keeps the library to these values, and loses nothing else of the user's.
    std::string (*narrowed)(std::string_view setting, std::vector<std::string> values);
    /// Where the library looks if the variable is not set, the overriding file first.
    std::vector<std::string> (*files)(const Environment& environment);
    /// Its library moves only GPUs' data, and finds their nearest NICs by itself.
    bool is_for_gpus = false;

    /// The variable's value, or else that in its files; empty if there is none.
    [[nodiscard]] std::string setting(const Environment& environment) const;
};

/// Those of UCX, NCCL and libfabric.
extern const std::array<NicVariable, 3> nic_variables;

/// "mlx5_0:1" for a named NIC that has a port for RDMA; else empty.
std::string verbs_port(const Device& nic);

/// For each device, whether no setting keeps its library off it.
std::vector<bool> allowed_by_variables(const std::vector<Device>& devices, const Environment& environment);
} // namespace topomgr
