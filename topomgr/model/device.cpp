#include "topomgr/device.hpp"

#include "topomgr/model/device_names.hpp"
#include "topomgr/support/hexadecimal.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/core.h>

#include <array>

namespace topomgr {
std::optional<PciAddress> PciAddress::parse(std::string_view text) {
    const auto parts = split(trim(text), ':');
    const auto tail = split(parts.empty() ? "" : parts.back(), '.');
    if (parts.size() < 2 || parts.size() > 3 || tail.size() != 2) {
        return std::nullopt;
    }
    const auto domain = to_hexadecimal(parts.size() == 3 ? parts[0] : "0");
    const auto bus = to_hexadecimal(parts[parts.size() - 2]);
    const auto device = to_hexadecimal(tail[0]);
    const auto function = to_hexadecimal(tail[1]);
    if (!domain || !bus || !device || !function || *bus > 0xff || *device > 0x1f || *function > 7) {
        return std::nullopt;
    }
    return PciAddress{*domain, *bus, *device, *function};
}

PciAddress PciAddress::from_bdfid(std::uint32_t domain, std::uint32_t bdfid) {
    return {domain, (bdfid >> 8) & 0xff, (bdfid >> 3) & 0x1f, bdfid & 7};
}

std::string PciAddress::text() const {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

std::string_view name_of(DeviceKind kind) {
    return std::array{"gpu", "coprocessor", "nic"}.at(static_cast<int>(kind));
}

std::string_view name_of(Vendor vendor) {
    return std::array{"nvidia", "amd", "intel", "other"}.at(static_cast<int>(vendor));
}
} // namespace topomgr
