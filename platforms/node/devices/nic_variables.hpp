#pragma once
#include "topomgr/device.hpp"
#include "topomgr/support/environment.hpp"

#include <array>
#include <string>

namespace topomgr {
/// A variable by which a communication library is kept to some NICs.
struct NicVariable {
    const char* name;
    /// What goes before a list of values, so that they match exactly.
    const char* prefix;
    /// What selects the NIC; empty for one of a kind that the variable does not choose among.
    std::string (*value_of)(const Device& nic);
    /// Whether the user's setting, which is not empty, leaves the library that value.
    bool (*allows)(std::string_view setting, const std::string& value);
};

/// Those of UCX, NCCL and libfabric.
extern const std::array<NicVariable, 3> nic_variables;

/// "mlx5_0:1" for a named NIC that has a port for RDMA; else empty.
std::string verbs_port(const Device& nic);

/// Whether no variable keeps its library off this NIC.
bool is_allowed_by_variables(const Device& nic, const Environment& environment);
} // namespace topomgr
