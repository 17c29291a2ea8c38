#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace topomgr {
class TextFile;

struct HostMention {
    std::string name;
    /// 0 when it did not come from a file.
    std::int64_t line = 0;
};

/// Host lists, any number to a line, in launch order. "HOST slots=N" (Open MPI), "HOST:N" (MPICH) and
/// "HOST*N" (Slurm) mention a host N times. Below a header with "host", "node" or "nid", only that column and
/// one named "slots" are read.
std::vector<HostMention> read_allocation_file(const TextFile& file);
std::vector<HostMention> read_allocation_file(const std::filesystem::path& path);
/// How many mentions read_allocation_file() would give, with the same errors.
std::int64_t allocation_file_size(const TextFile& file);
} // namespace topomgr
