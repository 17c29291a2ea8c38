#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace topomgr {
/// "1 task" or "2 tasks".
inline std::string counted(std::int64_t count, std::string_view thing) {
    return std::to_string(count).append(" ").append(thing).append(count == 1 ? "" : "s");
}
} // namespace topomgr
