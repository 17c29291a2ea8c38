#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/probe/probe_target.hpp"
#include "platforms/node/runtimes/opencl.hpp"
#include "topomgr/error.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <utility>

namespace topomgr {
namespace {
constexpr const char* empty_source = "kernel void empty(void) {}";

/// OpenCL has no portable clock, so the kernel's time limit is a number of polls.
constexpr const char* resident_source = R"(
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_all_devices)
#define SCOPE memory_scope_all_svm_devices
#else
#define SCOPE memory_scope_device
#endif
kernel void resident(volatile global atomic_uint* flags, ulong polls) {
    uint answered = 0;
    for (; polls > 0; --polls) {
        const uint request = atomic_load_explicit(flags, memory_order_acquire, SCOPE);
        if (request == 0xffffffff) {
            return;
        }
        if (request != answered) {
            atomic_store_explicit(flags + 32, request, memory_order_release, SCOPE);
            answered = request;
        }
    }
}
)";

class OpenClTarget final : public ProbeTarget {
public:
    explicit OpenClTarget(void* device) : device_(device) {
        context_ = create("clCreateContext", "clReleaseContext", nullptr, 1U, &device_, nullptr, nullptr);
        queue_ = create("clCreateCommandQueue", "clReleaseCommandQueue", context_, device_, std::uint64_t{0});
        empty_ = build(empty_source, "empty", "");
        if (why_no_flags().empty()) {
            constexpr unsigned info_version = 0x102F;
            const auto version = opencl_info<std::array<char, 1024>>(opencl_, device_, info_version);
            const bool is_two = version && std::string_view(version->data()).starts_with("OpenCL 2");
            resident_ = build(resident_source, "resident", is_two ? "-cl-std=CL2.0" : "-cl-std=CL3.0");
        }
    }
    OpenClTarget(const OpenClTarget&) = delete;
    OpenClTarget& operator=(const OpenClTarget&) = delete;
    ~OpenClTarget() override {
        free_flags();
        for (auto made = made_.rbegin(); made != made_.rend(); ++made) {
            opencl_.call(made->first, made->second);
        }
    }

    [[nodiscard]] std::optional<bool> has_watchdog() const override {
        constexpr unsigned info_nvidia_kernel_exec_timeout = 0x4005;
        const auto limited = opencl_info<unsigned>(opencl_, device_, info_nvidia_kernel_exec_timeout);
        return limited ? std::optional(*limited != 0) : std::nullopt;
    }

    [[nodiscard]] std::string why_no_flags() const override {
        constexpr unsigned info_svm = 0x1053;
        constexpr std::uint64_t fine_grain_and_atomics = 2 | 8;
        const std::uint64_t svm = opencl_info<std::uint64_t>(opencl_, device_, info_svm).value_or(0);
        return (svm & fine_grain_and_atomics) == fine_grain_and_atomics
                   ? ""
                   : "the device lacks fine-grained shared virtual memory with atomics";
    }

    void launch_empty_kernel() override { launch(empty_); }

    Flags& share_flags(int numa) override {
        constexpr std::uint64_t read_write_fine_grain_atomics = 1 | 1 << 10 | 1 << 11;
        const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
        free_flags();
        // Runtimes refuse to align to a page, and only a whole page can be placed.
        std::size_t room = 2 * page;
        block_ = opencl_.create("clSVMAlloc", context_, read_write_fine_grain_atomics, room, 0U);
        if (block_ == nullptr) {
            throw Error("OpenCL: clSVMAlloc failed");
        }
        void* start = block_;
        place_pages(std::align(page, page, start, room), page, numa);
        auto* flags = new (start) Flags{};
        check("clSetKernelArgSVMPointer", resident_, 0U, start);
        if (polls_per_second_ == 0) {
            measure_polling_rate();
        }
        return *flags;
    }

    void launch_resident_kernel(double seconds) override {
        launch_for(static_cast<std::uint64_t>(seconds * polls_per_second_));
        check("clFlush", queue_);
    }

    void wait_for_kernel() override { require("clFinish", finish_(queue_)); }

private:
    static void require(const char* function, int status) {
        if (status != 0) {
            throw Error(fmt::format("OpenCL: {} failed with error {}", function, status));
        }
    }

    template <class... Args>
    void check(const char* function, Args... args) const {
        require(function, opencl_.call(function, args...));
    }

    template <class... Args>
    void* create(const char* function, const char* release, Args... args) {
        int status = VendorLibrary::no_such_function;
        void* object = opencl_.create(function, args..., &status);
        require(function, status);
        return made_.emplace_back(release, object).second;
    }

    void* build(const char* source, const char* name, const char* options) {
        void* program =
            create("clCreateProgramWithSource", "clReleaseProgram", context_, 1U, &source, nullptr);
        check("clBuildProgram", program, 1U, &device_, options, nullptr, nullptr);
        return create("clCreateKernel", "clReleaseKernel", program, name);
    }

    void launch(void* kernel) {
        const std::size_t one = 1;
        require("clEnqueueNDRangeKernel",
                enqueue_(queue_, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr));
    }

    void launch_for(std::uint64_t polls) {
        check("clSetKernelArg", resident_, 1U, sizeof polls, &polls);
        launch(resident_);
    }

    /// Delays only ever lower a rate, so the highest of many is the truest.
    void measure_polling_rate() {
        constexpr double long_enough = 0.02;
        int long_runs = 0;
        for (std::uint64_t polls = 1024; long_runs < 4 && polls < std::uint64_t{1} << 40; polls *= 2) {
            const auto start = std::chrono::steady_clock::now();
            launch_for(polls);
            wait_for_kernel();
            const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
            polls_per_second_ = std::max(polls_per_second_, static_cast<double>(polls) / took.count());
            long_runs = took.count() > long_enough ? long_runs + 1 : 0;
        }
    }

    void free_flags() {
        if (block_ != nullptr) {
            opencl_.function<void, void*, void*>("clSVMFree")(context_, std::exchange(block_, nullptr));
        }
    }

    using Sizes = const std::size_t*;
    VendorLibrary opencl_{opencl_library};
    /// Looked up once, as they are timed.
    int (*enqueue_)(void*, void*, unsigned, Sizes, Sizes, Sizes, unsigned, void*, void*) =
        opencl_.function<int, void*, void*, unsigned, Sizes, Sizes, Sizes, unsigned, void*, void*>(
            "clEnqueueNDRangeKernel");
    int (*finish_)(void*) = opencl_.function<int, void*>("clFinish");
    /// Each object, after the function that releases it.
    std::vector<std::pair<const char*, void*>> made_;
    void* device_;
    void* context_ = nullptr;
    void* queue_ = nullptr;
    void* empty_ = nullptr;
    void* resident_ = nullptr;
    void* block_ = nullptr;
    double polls_per_second_ = 0;
};
} // namespace

std::unique_ptr<ProbeTarget> open_opencl_target(const ShownDevice& device) {
    return std::make_unique<OpenClTarget>(device.handle);
}
} // namespace topomgr
