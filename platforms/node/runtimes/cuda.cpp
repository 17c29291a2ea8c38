#include "platforms/node/runtimes/runtime_view.hpp"

#include <fmt/format.h>

#include <array>

namespace topomgr {
namespace {
std::string uuid_text(const std::array<unsigned char, 16>& bytes) {
    std::string text = "GPU";
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        text +=
            fmt::format("{}{:02x}", at == 0 || (at >= 4 && at <= 10 && at % 2 == 0) ? "-" : "", bytes[at]);
    }
    return text;
}
} // namespace

std::string cuda_error_name(const VendorLibrary& cuda, int status) {
    const char* name = nullptr;
    cuda.call("cuGetErrorName", status, &name);
    return name != nullptr ? name : fmt::format("error {}", status);
}

RuntimeView cuda_view() {
    constexpr int no_device = 100;
    const VendorLibrary cuda(cuda_library);
    RuntimeView view{"CUDA", static_cast<bool>(cuda)};
    int count = 0;
    int status = cuda.call("cuInit", 0U);
    status = status == 0 ? cuda.call("cuDeviceGetCount", &count) : status;
    if (status != 0 && status != no_device) {
        view.failure = cuda_error_name(cuda, status);
    }
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        int device = ordinal;
        std::array<char, 256> text{};
        constexpr int room = text.size() - 1;
        ShownDevice& shown = view.devices.emplace_back(ShownDevice{.vendor = Vendor::nvidia});
        cuda.call("cuDeviceGet", &device, ordinal);
        if (cuda.call("cuDeviceGetPCIBusId", text.data(), room, device) == 0) {
            shown.pci = PciAddress::parse(text.data());
        }
        if (cuda.call("cuDeviceGetName", text.data(), room, device) == 0) {
            shown.model = text.data();
        }
        // Only the second version tells MIG slices apart.
        if (std::array<unsigned char, 16> uuid{}; cuda.call("cuDeviceGetUuid_v2", uuid.data(), device) == 0) {
            shown.uuid = uuid_text(uuid);
        }
    }
    return view;
}
} // namespace topomgr
