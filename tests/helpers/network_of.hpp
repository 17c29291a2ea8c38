#pragma once
#include "topomgr/job.hpp"
#include "topomgr/job/engine.hpp"

namespace topomgr::test {
inline std::shared_ptr<const Network> network_of(const std::string& spec,
                                                 const std::string& site_table = "") {
    JobOptions options;
    options.machine = spec;
    options.coordinates = site_table;
    return find_machine(settings_from(options)).network;
}
} // namespace topomgr::test
