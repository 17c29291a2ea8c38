#pragma once
#include "topomgr/cli/arguments.hpp"

#include <string>

namespace topomgr::cli {
/// Where a command's result goes: the file that -o names, or standard output.
class Destination {
public:
    void declare(Arguments& arguments);
    /// Throws if the file cannot be written, so that no work is done for nothing. "-" is standard output.
    void choose(const std::string& path);

    [[nodiscard]] bool is_file() const { return !path_.empty(); }
    /// Or will be one, unlike a device or a pipe.
    [[nodiscard]] bool is_regular_file() const;
    [[nodiscard]] const std::string& path() const { return path_; }
    /// A file is left as it is until finish_output().
    void write(std::string content) const;

private:
    std::string path_;
};

/// A command's last step: flushes standard output and then writes its files, so that a command which fails
/// leaves the old ones.
void finish_output();
} // namespace topomgr::cli
