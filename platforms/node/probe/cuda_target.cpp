#include "platforms/node/probe/probe_target.hpp"
#include "topomgr/error.hpp"
#include "topomgr/polling.hpp"

#include <fmt/core.h>

#include <array>

namespace topomgr {
namespace {
/// The driver compiles this itself, so no toolkit is needed. Acquire and release need compute capability 7.
constexpr const char* kernels = R"(
.version 6.0
.target sm_70
.address_size 64

.visible .entry empty() { ret; }

.visible .entry resident(.param .u64 flags, .param .u64 nanoseconds) {
    .reg .pred %holds;
    .reg .u32 %request, %answered;
    .reg .u64 %flags, %now, %end;
    ld.param.u64 %flags, [flags];
    ld.param.u64 %end, [nanoseconds];
    mov.u64 %now, %globaltimer;
    add.u64 %end, %end, %now;
    mov.u32 %answered, 0;
poll:
    ld.acquire.sys.global.u32 %request, [%flags];
    setp.eq.u32 %holds, %request, 0xffffffff;
    @%holds ret;
    setp.ne.u32 %holds, %request, %answered;
    @%holds st.release.sys.global.u32 [%flags+128], %request;
    mov.u32 %answered, %request;
    mov.u64 %now, %globaltimer;
    setp.lt.u64 %holds, %now, %end;
    @%holds bra poll;
    ret;
}
)";

class CudaTarget final : public ProbeTarget {
public:
    explicit CudaTarget(int ordinal) {
        check("cuDeviceGet", &device_, ordinal);
        if (attribute(compute_capability_major) < 7) {
            throw Error("CUDA: the probe needs compute capability 7.0 or later");
        }
        check("cuDevicePrimaryCtxRetain", &context_, device_);
        check("cuCtxSetCurrent", context_);
        check("cuModuleLoadData", &module_, kernels);
        check("cuModuleGetFunction", &empty_, module_, "empty");
        check("cuModuleGetFunction", &resident_, module_, "resident");
    }
    CudaTarget(const CudaTarget&) = delete;
    CudaTarget& operator=(const CudaTarget&) = delete;
    ~CudaTarget() override {
        cuda_.call("cuCtxSetCurrent", context_);
        unregister_flags();
        cuda_.call("cuModuleUnload", module_);
        cuda_.call("cuDevicePrimaryCtxRelease_v2", device_);
    }

    [[nodiscard]] std::optional<bool> has_watchdog() const override {
        return attribute(kernel_exec_timeout) != 0;
    }

    [[nodiscard]] std::string why_no_flags() const override {
        return attribute(can_map_host_memory) != 0 ? "" : "the device cannot map host memory";
    }

    void launch_empty_kernel() override { launch(empty_, nullptr); }

    Flags& share_flags(int numa) override {
        constexpr unsigned map_to_device = 2;
        unregister_flags();
        memory_ = std::make_unique<FlagMemory>(sizeof(Flags), numa);
        check("cuMemHostRegister_v2", memory_->data(), memory_->size(), map_to_device);
        check("cuMemHostGetDevicePointer_v2", &flags_on_device_, memory_->data(), 0U);
        return *new (memory_->data()) Flags{};
    }

    void launch_resident_kernel(double seconds) override {
        auto nanoseconds = static_cast<std::uint64_t>(seconds * 1e9);
        std::array<void*, 2> arguments{&flags_on_device_, &nanoseconds};
        launch(resident_, arguments.data());
    }

    void wait_for_kernel() override { require("cuCtxSynchronize", synchronize_()); }

private:
    static constexpr int kernel_exec_timeout = 17;
    static constexpr int can_map_host_memory = 19;
    static constexpr int compute_capability_major = 75;

    void require(const char* function, int status) const {
        if (status != 0) {
            throw Error(fmt::format("CUDA: {} failed with {}", function, cuda_error_name(cuda_, status)));
        }
    }

    template <class... Args>
    void check(const char* function, Args... args) const {
        require(function, cuda_.call(function, args...));
    }

    [[nodiscard]] int attribute(int which) const {
        int value = 0;
        check("cuDeviceGetAttribute", &value, which, device_);
        return value;
    }

    void launch(void* kernel, void** arguments) {
        require("cuLaunchKernel", launch_(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    }

    void unregister_flags() {
        if (memory_) {
            cuda_.call("cuMemHostUnregister", memory_->data());
            memory_.reset();
        }
    }

    using Size = unsigned;
    VendorLibrary cuda_{cuda_library};
    /// Looked up once, as they are timed.
    int (*launch_)(void*, Size, Size, Size, Size, Size, Size, Size, void*, void**, void**) =
        cuda_.function<int, void*, Size, Size, Size, Size, Size, Size, Size, void*, void**, void**>(
            "cuLaunchKernel");
    int (*synchronize_)() = cuda_.function<int>("cuCtxSynchronize");
    int device_ = 0;
    void* context_ = nullptr;
    void* module_ = nullptr;
    void* empty_ = nullptr;
    void* resident_ = nullptr;
    std::unique_ptr<FlagMemory> memory_;
    std::uint64_t flags_on_device_ = 0;
};
} // namespace

std::unique_ptr<ProbeTarget> open_cuda_target(int ordinal) {
    return std::make_unique<CudaTarget>(ordinal);
}
} // namespace topomgr
