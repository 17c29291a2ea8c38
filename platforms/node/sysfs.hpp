#pragma once
#include <filesystem>
#include <string>
#include <string_view>

namespace topomgr {
/// The name of a layout that was read from sysfs, and not saved or made up.
inline constexpr std::string_view local_layout_name = "local";

/// The path below /sys, or below HWLOC_FSROOT's where a made-up machine stands in for this one.
std::filesystem::path sysfs_path(std::string_view below_sys);
std::filesystem::path pci_folder(std::string_view address);
/// Without surrounding blanks; empty if it cannot be read.
std::string read_attribute(const std::filesystem::path& path);
} // namespace topomgr
