#include "platforms/node/layout/hwloc/object_type.hpp"

#include "topomgr/support/strings.hpp"

namespace topomgr {
std::optional<hwloc_obj_type_t> object_type_named(std::string_view name) {
    const std::string word = lower_case(name);
    if (word == "cache" || word == "tile" || word == "module" || word == "cluster") {
        return HWLOC_OBJ_GROUP;
    }
    hwloc_obj_type_t type = HWLOC_OBJ_MACHINE;
    // hwloc would ignore all from the first other character on.
    const bool is_one_word = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") == word.npos;
    if (word == "system" || (is_one_word && hwloc_type_sscanf(word.c_str(), &type, nullptr, 0) == 0)) {
        return type;
    }
    return std::nullopt;
}
} // namespace topomgr
