#pragma once
#include "topomgr/cli/output.hpp"

#include <nlohmann/json.hpp>

#include <optional>

// What is not known is null in JSON.
namespace topomgr::cli {
template <class Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

inline Json or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

inline Json positive_or_null(double value) {
    return value > 0 ? Json(value) : Json();
}
} // namespace topomgr::cli
