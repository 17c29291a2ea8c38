#pragma once
#include "platforms/node/runtimes/runtime_view.hpp"

#include <atomic>
#include <cstdint>
#include <memory>

namespace topomgr {
/// One flag for each direction, each with a single writer and a cache line of its own. The resident kernel
/// copies every new request to the answer, and ends when the request is `stop`.
struct Flags {
    static constexpr std::uint32_t stop = UINT32_MAX;

    alignas(128) std::atomic<std::uint32_t> request;
    alignas(128) std::atomic<std::uint32_t> answer;
};

/// A device with the probe's two kernels loaded. One thread at a time uses it. Any call may block for as long
/// as a kernel runs, and throws Error if the runtime reports one.
class ProbeTarget {
public:
    virtual ~ProbeTarget() = default;

    [[nodiscard]] virtual std::optional<bool> has_watchdog() const = 0;
    /// Empty if a running kernel can share flags with the host.
    [[nodiscard]] virtual std::string why_no_flags() const = 0;

    virtual void launch_empty_kernel() = 0;
    /// Zeroed flags on that NUMA node, valid until the next call.
    virtual Flags& share_flags(int numa) = 0;
    /// The kernel ends by itself after about so many seconds.
    virtual void launch_resident_kernel(double seconds) = 0;
    virtual void wait_for_kernel() = 0;
};

std::unique_ptr<ProbeTarget> open_cuda_target(int ordinal);
std::unique_ptr<ProbeTarget> open_opencl_target(const ShownDevice& device);
} // namespace topomgr
