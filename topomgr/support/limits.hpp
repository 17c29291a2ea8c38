#pragma once
#include <cstdint>

/// Sizes past which input is refused. All are well above any machine built so far.
namespace topomgr::limits {
inline constexpr std::int64_t nodes = 1 << 24;
inline constexpr std::int64_t links = 1 << 29;
/// Also the limit on slots and on tasks.
inline constexpr std::int64_t ranks = 1 << 27;
inline constexpr std::int64_t edges = (1 << 30) - 1;
inline constexpr std::int64_t axes = 16;
/// Of one file, after decompression.
inline constexpr std::int64_t file_bytes = std::int64_t{1} << 32;
/// Of one host.
inline constexpr std::int64_t adapters = 256;
} // namespace topomgr::limits
