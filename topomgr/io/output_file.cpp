#include "topomgr/io/output_file.hpp"

#include "topomgr/error.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>

namespace topomgr {
namespace {
namespace fs = std::filesystem;

std::error_code write_all(const fs::path& path, const char* mode, std::string_view content, bool to_disk) {
    std::FILE* file = std::fopen(path.c_str(), mode);
    if (file == nullptr) {
        return {errno, std::generic_category()};
    }
    const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size() &&
                         std::fflush(file) == 0 && (!to_disk || fdatasync(fileno(file)) == 0);
    const int write_error = written ? 0 : errno;
    const bool closed = std::fclose(file) == 0;
    return {written && !closed ? errno : write_error, std::generic_category()};
}

std::error_code replace(const fs::path& path, fs::file_status status, std::string_view content) {
    std::error_code error;
    fs::path target = path;
    // Not fs::canonical(), which cannot follow a link to a file that is not there yet.
    for (std::error_code no_link; !error && fs::is_symlink(target, no_link);) {
        target = target.parent_path() / fs::read_symlink(target, error);
    }
    if (error) {
        return error;
    }
    static std::atomic<int> serial = 0;
    const fs::path scratch =
        target.parent_path() / fmt::format(".topomgr-{}-{}-{:x}", getpid(), serial++,
                                           std::chrono::system_clock::now().time_since_epoch().count());
    // A new file has nothing to lose in a power cut, so only a replacement waits for the disk.
    error = write_all(scratch, "wxe", content, fs::exists(status));
    if (!error && fs::exists(status)) {
        fs::permissions(scratch, status.permissions(), error);
    }
    if (!error) {
        fs::rename(scratch, target, error);
    }
    if (error) {
        std::error_code ignored;
        fs::remove(scratch, ignored);
    }
    return error;
}
} // namespace

void write_file_atomically(const fs::path& path, std::string_view content) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    const bool replaceable = status.type() == fs::file_type::not_found || fs::is_regular_file(status);
    error = replaceable ? replace(path, status, content) : write_all(path, "we", content, false);
    if (error) {
        throw Error(fmt::format("{}: cannot write it: {}", path.string(), error.message()));
    }
}
} // namespace topomgr
