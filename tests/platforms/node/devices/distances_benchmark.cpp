#include "topomgr/distances/distances.h"

#include <benchmark/benchmark.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

namespace {
void distances_to_four_devices(benchmark::State& state) {
    const std::array addresses{"01:00.0", "02:00.0", "81:00.0", "82:00.0"};
    topomgr_set_device_addresses(addresses.size(), addresses.data());
    const std::array devices{0, 1, 2, 3};
    std::array<int, 4> distances{};
    while (state.KeepRunning()) {
        topomgr_get_device_distances(devices.size(), devices.data(), distances.data());
        benchmark::DoNotOptimize(distances);
    }
}
BENCHMARK(distances_to_four_devices);

/// The least that an implementation pays if it asks the kernel for the thread's NUMA node.
void getcpu_system_call(benchmark::State& state) {
    unsigned node = 0;
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(syscall(SYS_getcpu, nullptr, &node, nullptr));
    }
}
BENCHMARK(getcpu_system_call);
} // namespace
