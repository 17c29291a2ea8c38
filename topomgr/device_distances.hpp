#pragma once
#include "topomgr/device.hpp"
#include "topomgr/export.hpp"

#include <optional>
#include <span>
#include <vector>

namespace topomgr {
/// NUMA distances from the calling thread's place to devices, with the contract of OpenMP's
/// omp_get_device_distances. The constructor reads sysfs; queries only look up tables, from any thread.
class TOPOMGR_API DeviceDistances {
public:
    /// For a device whose place is unknown: what firmware assumes of a remote node.
    static constexpr int unknown = 20;
    static constexpr int invalid = -1;
    /// OpenMP's omp_initial_device. device_count() names the host too.
    static constexpr int host = -1;

    /// OpenMP's omp_default_device, with GCC's value. It stands for the OpenMP runtime's default device or,
    /// in a program without one, for that in OMP_DEFAULT_DEVICE.
    static constexpr int default_device = -5;

    /// Numbers devices as visible_accelerators() does.
    DeviceDistances();
    /// Numbers them as in a runtime's own list.
    explicit DeviceDistances(std::span<const std::optional<PciAddress>> devices);

    [[nodiscard]] int device_count() const { return device_count_; }
    /// 0 for the host, `invalid` for a number that is no device, and otherwise above 0.
    [[nodiscard]] int from_cpu(int cpu, int device) const;
    /// Fills one distance for each device, from the CPU that the calling thread is on.
    void from_here(std::span<const int> devices, std::span<int> distances) const;

private:
    int device_count_ = 0;
    /// -1 for a CPU of no known NUMA node.
    std::vector<int> row_of_cpu_;
    /// A row for each NUMA node, and a column for each device.
    std::vector<int> table_;
};
} // namespace topomgr
