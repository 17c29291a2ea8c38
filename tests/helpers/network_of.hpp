#pragma once
#include "topomgr/machine_options.hpp"

namespace topomgr::test {
inline std::shared_ptr<const Network> network_of(const std::string& spec,
                                                 const std::string& site_table = "") {
    MachineOptions options;
    options.machine = spec;
    options.coordinates = site_table;
    return make_network(options);
}
} // namespace topomgr::test
