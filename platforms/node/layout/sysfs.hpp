#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// The name of a layout that was read from sysfs, and not saved or made up.
inline constexpr std::string_view local_layout_name = "local";

/// This process's HWLOC_FSROOT and never a job's, because hwloc reads it for itself.
std::optional<std::string> stand_in_root();
/// The path below /sys, or below HWLOC_FSROOT's where a made-up machine stands in for this one.
std::filesystem::path sysfs_path(std::string_view below_sys);
std::filesystem::path pci_folder(std::string_view address);
/// The folders PREFIX0, PREFIX1, ... of `parent`, up to the first that is missing.
std::vector<std::filesystem::path> numbered_folders(const std::filesystem::path& parent,
                                                    const std::string& prefix = "");
/// Without surrounding blanks; empty if it cannot be read.
std::string read_attribute(const std::filesystem::path& path);
} // namespace topomgr
