#include "topomgr/pmix/detail/node_segment.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace topomgr::pmix {
namespace {
/// A segment with these bytes, until the destructor takes its name away. The name is empty if there is none.
struct NamedSegment {
    std::string name;

    explicit NamedSegment(std::string_view bytes) {
        const std::string wanted =
            "/topomgr-" + std::to_string(getpid()) + '-' +
            std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
        const int file = bytes.empty() ? -1 : shm_open(wanted.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
        if (file < 0) {
            return;
        }
        // Written and not mapped, so that a full /dev/shm is an error and no signal.
        if (write(file, bytes.data(), bytes.size()) == std::ssize(bytes)) {
            name = wanted;
        } else {
            shm_unlink(wanted.c_str());
        }
        close(file);
    }
    ~NamedSegment() {
        if (!name.empty()) {
            shm_unlink(name.c_str());
        }
    }
    NamedSegment(const NamedSegment&) = delete;
    NamedSegment& operator=(const NamedSegment&) = delete;
};

/// Empty on failure.
std::string_view map_segment(const std::string& name) {
    const int file = name.empty() ? -1 : shm_open(name.c_str(), O_RDONLY, 0);
    if (file < 0) {
        return {};
    }
    struct stat status {};
    const void* const start = fstat(file, &status) == 0 && status.st_uid == geteuid()
                                  ? mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file, 0)
                                  : MAP_FAILED;
    close(file);
    return start == MAP_FAILED ? std::string_view()
                               : std::string_view(static_cast<const char*>(start), status.st_size);
}
} // namespace

NodeSegment::~NodeSegment() {
    if (!mapped_.empty()) {
        munmap(const_cast<char*>(mapped_.data()), mapped_.size());
    }
}

std::string_view NodeSegment::share(const AllGather& on_node, std::string_view bytes) {
    const NamedSegment segment(bytes);
    mapped_ = map_segment(on_node(segment.name).at(0));
    const bool all_have_it = std::ranges::count(on_node(mapped_.empty() ? "" : "mapped"), "") == 0;
    // Every node makes this call, as all must make equally many.
    own_copy_ = std::move(on_node(all_have_it ? "" : std::string(bytes)).at(0));
    return all_have_it ? mapped_ : own_copy_;
}
} // namespace topomgr::pmix
