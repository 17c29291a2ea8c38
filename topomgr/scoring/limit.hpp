#pragma once
#include <array>
#include <cstdint>
#include <string_view>

namespace topomgr {
/// What time goes to.
enum class Limit : std::uint8_t { overhead, latency, adapter, link, node };
inline constexpr std::array<std::string_view, 5> limit_names{"overhead", "latency", "adapter", "link",
                                                             "node"};
} // namespace topomgr
