#pragma once
// The sources that include this are compiled as one unit, as its templates take seconds each time.
#include <nlohmann/json.hpp>

namespace topomgr {
using Json = nlohmann::json;
} // namespace topomgr
