#include "platforms/node/runtimes/opencl.hpp"

#include "platforms/node/devices/pci_ids.hpp"
#include "platforms/node/runtimes/runtime_view.hpp"

#include <array>

namespace topomgr {
namespace {
constexpr std::uint64_t type_cpu = 2;
constexpr std::uint64_t type_gpu = 4;
constexpr std::uint64_t type_accelerator = 8;

/// By Khronos's extension, NVIDIA's or AMD's.
std::optional<PciAddress> address_of(const VendorLibrary& opencl, void* device) {
    if (const auto parts = opencl_info<std::array<std::uint32_t, 4>>(opencl, device, 0x410F)) {
        return PciAddress{(*parts)[0], (*parts)[1], (*parts)[2], (*parts)[3]};
    }
    const auto bus = opencl_info<std::uint32_t>(opencl, device, 0x4008);
    const auto slot = opencl_info<std::uint32_t>(opencl, device, 0x4009);
    if (bus && slot) {
        return PciAddress{opencl_info<std::uint32_t>(opencl, device, 0x400A).value_or(0), *bus, *slot >> 3,
                          *slot & 7};
    }
    struct AmdTopology {
        std::uint32_t type;
        std::array<unsigned char, 17> unused;
        unsigned char bus, device, function;
    };
    const auto amd = opencl_info<AmdTopology>(opencl, device, 0x4037);
    return amd && amd->type == 1 ? std::optional(PciAddress{0, amd->bus, amd->device, amd->function})
                                 : std::nullopt;
}

/// Calls one of OpenCL's listing functions twice: for the count, then for the handles.
template <class... Args>
std::vector<void*> list_handles(const VendorLibrary& opencl, const char* function, Args... args) {
    unsigned count = 0;
    const bool any = opencl.call(function, args..., 0U, nullptr, &count) == 0 && count > 0;
    std::vector<void*> handles(any ? count : 0);
    return any && opencl.call(function, args..., count, handles.data(), nullptr) == 0 ? handles
                                                                                      : std::vector<void*>();
}
} // namespace

RuntimeView opencl_view(bool with_cpus) {
    constexpr unsigned info_type = 0x1000;
    constexpr unsigned info_vendor = 0x1001;
    constexpr unsigned info_name = 0x102B;
    const VendorLibrary opencl(opencl_library);
    RuntimeView view{"OpenCL", static_cast<bool>(opencl)};
    const std::vector<void*> platforms = list_handles(opencl, "clGetPlatformIDs");
    const auto add_all = [&](std::uint64_t types) {
        for (void* platform : platforms) {
            for (void* device : list_handles(opencl, "clGetDeviceIDs", platform, types)) {
                const auto type = opencl_info<std::uint64_t>(opencl, device, info_type).value_or(0);
                const auto vendor = opencl_info<std::uint32_t>(opencl, device, info_vendor).value_or(0);
                const auto name = opencl_info<std::array<char, 1024>>(opencl, device, info_name);
                view.devices.push_back(
                    {.vendor = vendor_of({.vendor = vendor}),
                     .kind = (type & type_accelerator) != 0 ? DeviceKind::coprocessor : DeviceKind::gpu,
                     .pci = address_of(opencl, device),
                     .model = name ? name->data() : "",
                     .handle = device});
            }
        }
    };
    add_all(type_gpu | type_accelerator);
    if (with_cpus) {
        add_all(type_cpu);
    }
    return view;
}
} // namespace topomgr
