#include "topomgr/polling.hpp"

#include "platforms/node/binding/affinity.hpp"
#include "topomgr/model/inside_routes.hpp"
#include "topomgr/support/fail.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <tuple>

namespace topomgr {
namespace {
std::size_t whole_pages(std::size_t bytes) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return ((std::max<std::size_t>(bytes, 1) - 1) / page + 1) * page;
}
} // namespace

int polling_cpu(const NodeLayout& layout, int device, std::span<const int> busy_cpus) {
    if (device < 0 || device >= std::ssize(layout.devices)) {
        fail("{} has {} devices, so no device {}", quoted(layout.name), layout.devices.size(), device);
    }
    const std::vector<int>& near = layout.devices[device].cpus;
    const auto drawbacks = [&](const Core& core) {
        const bool busy = std::find_first_of(core.cpus.begin(), core.cpus.end(), busy_cpus.begin(),
                                             busy_cpus.end()) != core.cpus.end();
        return std::tuple(busy, die_distance(layout, core.die, layout.die_of_device(device, core.die)),
                          core.efficiency, !std::binary_search(near.begin(), near.end(), core.cpus.front()));
    };
    const Core& best =
        *std::min_element(layout.cores.rbegin(), layout.cores.rend(),
                          [&](const Core& a, const Core& b) { return drawbacks(a) < drawbacks(b); });
    if (std::get<0>(drawbacks(best))) {
        fail("every core of {} is busy, and a polling thread needs one to itself", quoted(layout.name));
    }
    return best.cpus.front();
}

FlagMemory::FlagMemory(std::size_t bytes, std::optional<int> numa)
    : size_(whole_pages(bytes)),
      data_(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (data_ == MAP_FAILED) {
        throw std::bad_alloc();
    }
    try {
        if (numa) {
            place_pages(data_, size_, *numa);
        }
    } catch (...) {
        munmap(data_, size_);
        throw;
    }
    // Pages come into being when they are first written.
    std::memset(data_, 0, size_);
}

FlagMemory::~FlagMemory() {
    munmap(data_, size_);
}
} // namespace topomgr
