#pragma once
#include "topomgr/cli/arguments.hpp"

#include <string_view>

namespace topomgr::cli {
/// Where a command's result goes: the file that -o names, or standard output.
class Destination {
public:
    void declare(Arguments& arguments);
    /// Throws if the file cannot be written, so that no work is done for nothing. "-" is standard output.
    void choose(const std::string& path);

    [[nodiscard]] bool is_file() const { return !path_.empty(); }
    [[nodiscard]] const std::string& path() const { return path_; }
    void write(std::string_view content) const;

private:
    std::string path_;
};
} // namespace topomgr::cli
