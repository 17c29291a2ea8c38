#pragma once
#include "topomgr/export.hpp"

#include <string>
#include <string_view>

namespace topomgr {
/// Three significant digits and an SI prefix: "4.69 GB/s", "105 ns".
TOPOMGR_API std::string with_unit(double value, std::string_view unit);
} // namespace topomgr
