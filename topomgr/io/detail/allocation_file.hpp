#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace topomgr {
struct HostMention {
    std::string name;
    /// 0 when it did not come from a file.
    std::int64_t line = 0;
};

/// Host lists, any number to a line, in launch order. "slots=N" after a host mentions it N times, as in an
/// Open MPI host file, and a first row such as "host" or "nid" is a header.
std::vector<HostMention> read_allocation_file(const std::filesystem::path& path);
} // namespace topomgr
