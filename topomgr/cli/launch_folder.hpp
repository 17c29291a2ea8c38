#pragma once
#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace topomgr::cli {
/// A new folder for one launch's files. It is removed with them, unless it is kept.
class LaunchFolder {
public:
    explicit LaunchFolder(const std::filesystem::path& parent) {
        std::string pattern = std::filesystem::absolute(parent / ".topomgr-XXXXXX").lexically_normal();
        if (mkdtemp(pattern.data()) == nullptr) {
            throw std::system_error(
                errno, std::generic_category(),
                fmt::format("cannot make a folder in {} (--launch-dir)", parent.string()));
        }
        path_ = pattern;
    }
    LaunchFolder(const LaunchFolder&) = delete;
    LaunchFolder& operator=(const LaunchFolder&) = delete;
    ~LaunchFolder() {
        if (std::error_code ignored; !is_kept_) {
            std::filesystem::remove_all(path_, ignored);
        }
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    void keep() { is_kept_ = true; }

private:
    std::filesystem::path path_;
    bool is_kept_ = false;
};
} // namespace topomgr::cli
