#include "topomgr/detail/cpu_sets.hpp"
#include "topomgr/error.hpp"
#include "topomgr/node_options.hpp"

#include <sched.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace topomgr {
std::vector<int> local_cpu_binding() {
    std::array<cpu_set_t, cpu_number_limit / CPU_SETSIZE> mask{};
    if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
        throw Error("cannot read this thread's CPU affinity: " + std::generic_category().message(errno));
    }
    std::vector<int> cpus;
    for (int cpu = 0; cpu < cpu_number_limit; ++cpu) {
        if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) {
            cpus.push_back(cpu);
        }
    }
    return cpus;
}
} // namespace topomgr
