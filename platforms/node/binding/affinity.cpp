#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/layout/sysfs.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/fail.hpp"

#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <numeric>
#include <system_error>

namespace topomgr {
namespace {
constexpr int word_bits = sizeof(unsigned long) * CHAR_BIT;
/// The kernel takes no more NUMA nodes than fit in a page.
constexpr long numa_limit = 4096;

/// A set of numbers below `limit`, as the kernel takes it.
std::vector<unsigned long> mask_of(const std::vector<int>& numbers, int limit) {
    std::vector<unsigned long> mask(limit / word_bits);
    for (const int number : numbers) {
        if (number < 0 || number >= limit) {
            fail("expected a CPU or NUMA number from 0 to {}, found {}", limit - 1, number);
        }
        mask[number / word_bits] |= 1UL << (number % word_bits);
    }
    return mask;
}

bool has(const std::vector<unsigned long>& mask, int number) {
    return ((mask[number / word_bits] >> (number % word_bits)) & 1) != 0;
}

[[noreturn]] void refused(const std::string& what) {
    throw Error(fmt::format("cannot {}: {}", what, std::generic_category().message(errno)));
}

int set_affinity(const std::vector<int>& cpus) {
    const auto mask = mask_of(cpus, cpu_number_limit);
    return sched_setaffinity(0, cpu_number_limit / CHAR_BIT, reinterpret_cast<const cpu_set_t*>(mask.data()));
}
} // namespace

std::vector<int> cpu_binding_of(int process) {
    auto mask = mask_of({}, cpu_number_limit);
    sched_getaffinity(process, cpu_number_limit / CHAR_BIT, reinterpret_cast<cpu_set_t*>(mask.data()));
    std::vector<int> cpus;
    for (int cpu = 0; cpu < cpu_number_limit; ++cpu) {
        if (has(mask, cpu)) {
            cpus.push_back(cpu);
        }
    }
    return cpus;
}

std::vector<int> local_cpu_binding() {
    std::vector<int> cpus = cpu_binding_of(0);
    if (cpus.empty()) {
        refused("read this thread's CPU affinity");
    }
    return cpus;
}

std::vector<int> reachable_cpus() {
    // Asked for all, the kernel grants those of the control group.
    const std::vector<int> before = local_cpu_binding();
    std::vector<int> all(cpu_number_limit);
    std::iota(all.begin(), all.end(), 0);
    set_affinity(all);
    all = local_cpu_binding();
    set_affinity(before);
    return all;
}

void bind_cpus(const std::vector<int>& cpus) {
    // The kernel silently leaves out the CPUs that are absent or forbidden.
    const std::vector<int> before = local_cpu_binding();
    if (set_affinity(cpus) != 0 ||
        mask_of(local_cpu_binding(), cpu_number_limit) != mask_of(cpus, cpu_number_limit)) {
        set_affinity(before);
        throw Error(
            fmt::format("cannot bind to CPUs {}: this machine lacks some, or the launcher's control group "
                        "withholds them; the process has CPUs {}",
                        format_cpu_list(cpus), format_cpu_list(before)));
    }
}

void bind_memory(const std::vector<int>& numa_nodes, MemoryPolicy policy) {
    if (numa_nodes.empty()) {
        return;
    }
    const std::string action = "bind memory to NUMA nodes " + format_cpu_list(numa_nodes);
    const auto wanted = mask_of(numa_nodes, numa_limit);
    auto allowed = mask_of({}, numa_limit);
    if (syscall(SYS_get_mempolicy, nullptr, allowed.data(), numa_limit, nullptr, MPOL_F_MEMS_ALLOWED) != 0) {
        refused(action);
    }
    // As with CPUs, the kernel would silently leave some out.
    if (!std::all_of(numa_nodes.begin(), numa_nodes.end(), [&](int numa) { return has(allowed, numa); })) {
        throw Error(
            fmt::format("cannot {}: this machine lacks some, or the control group withholds them", action));
    }
    const int mode = std::array{MPOL_BIND, MPOL_PREFERRED, MPOL_INTERLEAVE}.at(static_cast<int>(policy));
    if (syscall(SYS_set_mempolicy, mode, wanted.data(), numa_limit) != 0) {
        refused(action);
    }
}

void place_pages(void* start, std::size_t bytes, int numa) {
    const std::string online = read_attribute(sysfs_path("devices/system/node/online"));
    if ((online.empty() ? "0" : online) != std::to_string(numa) &&
        syscall(SYS_mbind, start, bytes, MPOL_BIND, mask_of({numa}, numa_limit).data(), numa_limit,
                MPOL_MF_MOVE) != 0) {
        refused(fmt::format("place memory on NUMA node {}", numa));
    }
}

void set_variables(const RankSetup& setup) {
    for (const auto& [name, value] : setup.variables) {
        if ((value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str())) != 0) {
            refused("set " + name);
        }
    }
}
} // namespace topomgr
