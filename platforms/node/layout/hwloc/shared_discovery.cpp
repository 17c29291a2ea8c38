#include "platforms/node/layout/hwloc/shared_discovery.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>
#include <memory>

namespace topomgr {
std::string discover_once(const std::string& key, const std::function<std::string()>& discover) {
    // Long enough for a launch, and short enough to notice a port that has gone down since the last.
    constexpr int fresh_seconds = 30;
    const std::string path = fmt::format("/dev/shm/topomgr-node-{}", geteuid());
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> closer(fdopen(descriptor, "r+"), &std::fclose);
    struct stat status {};
    // Anyone can make a file of that name, so only one that nobody else can have written is used.
    const auto is_ours = [&] {
        return fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
               status.st_mode == (S_IFREG | 0600) && status.st_nlink == 1;
    };
    if (!is_ours() || flock(descriptor, LOCK_EX) != 0 || !is_ours()) {
        return discover();
    }
    // The key comes last, so that a file which was cut short matches none.
    const std::string mark = '\0' + key + '\0';
    std::string text(status.st_size, '\0');
    if (pread(descriptor, text.data(), text.size(), 0) == status.st_size && text.ends_with(mark) &&
        std::abs(std::time(nullptr) - status.st_mtime) < fresh_seconds) {
        return text.erase(text.size() - mark.size());
    }
    text = discover();
    if (ftruncate(descriptor, 0) == 0) {
        [[maybe_unused]] const auto written =
            pwrite(descriptor, (text + mark).data(), text.size() + mark.size(), 0);
    }
    return text;
}
} // namespace topomgr
