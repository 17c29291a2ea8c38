#pragma once
#include "topomgr/export.hpp"
#include "topomgr/node_layout.hpp"

#include <cstddef>
#include <optional>
#include <span>

/// For codes whose kernel stays resident and polls a flag in host memory.
namespace topomgr {
/// The CPU for the host's polling thread: on the nearest core to the device that holds none of `busy_cpus`, a
/// fast one if there is a choice, and the last of equals, since ranks fill cores from the first.
TOPOMGR_API int polling_cpu(const NodeLayout& layout, int device, std::span<const int> busy_cpus = {});

/// Zeroed whole pages on one NUMA node, such as Device::numa, for the runtime to pin and map.
class TOPOMGR_API FlagMemory {
public:
    /// Without a node, the pages are near the calling thread.
    FlagMemory(std::size_t bytes, std::optional<int> numa);
    FlagMemory(const FlagMemory&) = delete;
    FlagMemory& operator=(const FlagMemory&) = delete;
    ~FlagMemory();

    [[nodiscard]] void* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    std::size_t size_;
    void* data_;
};

} // namespace topomgr
