#pragma once
#include <hwloc.h>

#include <optional>
#include <string_view>

namespace topomgr {
/// The type that hwloc takes this name for, in any case or shortened: "Package", "socket", "l2".
/// Those that only other versions have, and that just hold cores together, are groups.
std::optional<hwloc_obj_type_t> object_type_named(std::string_view name);
} // namespace topomgr
