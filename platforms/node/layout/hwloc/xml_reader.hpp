#pragma once
#include "topomgr/node_layout.hpp"

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace topomgr {
/// The node that an hwloc XML text of version 1, 2 or 3 describes. Its devices are not yet named.
NodeLayout read_hwloc_xml(std::string_view text, const std::string& name, bool allowed_only);
NodeLayout read_hwloc_file(const std::filesystem::path& path, bool allowed_only);

/// Drops the other CPUs, and the cores that they leave empty; an InputError if that is all of them.
void keep_cpus(NodeLayout& layout, const std::function<bool(int)>& is_kept);
} // namespace topomgr
