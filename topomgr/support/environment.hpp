#pragma once
#include <cstdlib>
#include <optional>
#include <string>

namespace topomgr {
/// Tells a variable that is set and empty, which hides all GPUs, from one that is not set.
inline std::optional<std::string> process_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}
} // namespace topomgr
