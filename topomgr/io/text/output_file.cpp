#include "topomgr/io/text/output_file.hpp"

#include "topomgr/error.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <optional>
#include <tuple>

namespace topomgr {
namespace {
namespace fs = std::filesystem;

/// The result of a system call that succeeded.
template <class Result>
Result checked_call(Result result) {
    if (result < 0) {
        throw std::system_error(errno, std::generic_category());
    }
    return result;
}

struct Descriptor {
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number >= 0) {
            close(number);
        }
    }

    void write_all(std::string_view content) const {
        while (!content.empty()) {
            content.remove_prefix(
                checked_call(TEMP_FAILURE_RETRY(write(number, content.data(), content.size()))));
        }
        // A network file system may tell of a full disk only when a descriptor is closed.
        checked_call(close(checked_call(fcntl(number, F_DUPFD_CLOEXEC, 0))));
    }

    int number = -1;
};

/// A file's next content. Where the file system allows, it has no name until it is whole, so that not even
/// SIGKILL leaves a part of it behind.
class Draft {
public:
    explicit Draft(fs::path target) : target_(std::move(target)) {
        if (struct stat status{}; stat(target_.c_str(), &status) == 0) {
            old_ = status;
        }
        const mode_t mode = old_ ? 0600 : 0666;
        if (access(own_descriptors, X_OK) == 0) {
            file_.number = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
        }
        if (file_.number < 0) {
            const fs::path name = spare_name();
            file_.number = checked_call(open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
            name_ = name;
        }
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() {
        if (!name_.empty()) {
            unlink(name_.c_str());
        }
    }

    void publish(std::string_view content) {
        file_.write_all(content);
        if (old_) {
            // Anyone may keep a group of their own, and only root another's ownership.
            std::ignore = fchown(file_.number, geteuid() == 0 ? old_->st_uid : -1, old_->st_gid);
            checked_call(fchmod(file_.number, old_->st_mode & 0777));
            // A new file has nothing to lose in a power cut, so only a replacement waits for the disk.
            checked_call(fdatasync(file_.number));
        }
        if (name_.empty()) {
            if (link_as(target_) == 0) {
                return;
            }
            const fs::path name = spare_name();
            checked_call(link_as(name));
            name_ = name;
        }
        fs::rename(name_, target_);
        name_.clear();
    }

private:
    static constexpr const char* own_descriptors = "/proc/self/fd";

    [[nodiscard]] fs::path spare_name() const {
        static std::atomic<int> serial = 0;
        return target_.parent_path() /
               fmt::format(".topomgr-{}-{}-{:x}", getpid(), serial++,
                           std::chrono::system_clock::now().time_since_epoch().count());
    }

    /// Fails if the name is taken.
    [[nodiscard]] int link_as(const fs::path& name) const {
        return linkat(AT_FDCWD, fmt::format("{}/{}", own_descriptors, file_.number).c_str(), AT_FDCWD,
                      name.c_str(), AT_SYMLINK_FOLLOW);
    }

    fs::path target_;
    std::optional<struct stat> old_;
    Descriptor file_;
    fs::path name_;
};

/// The file that a path leads to, which need not exist. Nothing for a device, a pipe, or a file that is open
/// already, like /dev/stdout: those can only be written to.
std::optional<fs::path> file_to_replace(const fs::path& path) {
    const fs::file_status status = fs::status(path);
    if (fs::is_directory(status)) {
        throw std::system_error(std::make_error_code(std::errc::is_a_directory));
    }
    if (fs::exists(status)) {
        checked_call(access(path.c_str(), W_OK));
    }
    if (fs::is_other(status)) {
        return std::nullopt;
    }
    // Not fs::canonical(), which cannot follow a link to a file that is not there yet.
    fs::path target = fs::path(".") / path;
    for (; fs::is_symlink(target); target = target.parent_path() / fs::read_symlink(target)) {
        if (fs::canonical(target.parent_path()).native().starts_with("/proc/")) {
            return std::nullopt;
        }
    }
    return target;
}

template <class Action>
void naming_the_file(const fs::path& path, Action action) {
    try {
        action();
    } catch (const std::system_error& error) {
        throw Error(fmt::format("{}: cannot write it: {}", path.string(), error.code().message()));
    }
}
} // namespace

void require_writable(const fs::path& path) {
    naming_the_file(path, [&] {
        if (const std::optional<fs::path> target = file_to_replace(path)) {
            checked_call(access((target->parent_path() / ".").c_str(), W_OK | X_OK));
        }
    });
}

void write_file_atomically(const fs::path& path, std::string_view content) {
    naming_the_file(path, [&] {
        if (const std::optional<fs::path> target = file_to_replace(path)) {
            Draft(*target).publish(content);
            return;
        }
        Descriptor stream;
        stream.number = checked_call(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
        stream.write_all(content);
    });
}
} // namespace topomgr
