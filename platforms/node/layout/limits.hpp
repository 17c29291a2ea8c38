#pragma once
#include <cstdint>

/// Sizes of one node past which its description is refused.
namespace topomgr::limits {
/// These two are the most that Linux can be built for.
inline constexpr int cpus_of_node = 8192;
inline constexpr int numa_nodes = 1024;
inline constexpr int packages = 1024;
inline constexpr int dies = 256;
inline constexpr int devices = 1024;
inline constexpr int bridges = 4096;
inline constexpr int links_of_device = 256;
/// Of any link, in bytes per second.
inline constexpr double bandwidth = 1e18;
/// Of hwloc XML after decompression, or of a serialized layout.
inline constexpr std::int64_t layout_bytes = 1 << 24;
/// The elements and attributes of that text. Each takes far more room when parsed than when written.
inline constexpr std::int64_t layout_parts = 1 << 19;
} // namespace topomgr::limits
