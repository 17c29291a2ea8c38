#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/devices/pci_ids.hpp"
#include "platforms/node/runtimes/drivers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace topomgr {
namespace {
/// nvmlPciInfo_t
struct PciInfo {
    std::array<char, 16> legacy_bus_id;
    unsigned domain, bus, device, product_and_vendor, subsystem;
    std::array<char, 32> bus_id;

    [[nodiscard]] PciAddress address() const {
        return PciAddress::parse(bus_id.data()).value_or(PciAddress{domain, bus, device, 0});
    }
};

class Nvml {
public:
    Nvml() : status_(library_.call("nvmlInit_v2")) {}
    Nvml(const Nvml&) = delete;
    Nvml& operator=(const Nvml&) = delete;
    ~Nvml() {
        if (status_ == 0) {
            library_.call("nvmlShutdown");
        }
    }

    [[nodiscard]] RuntimeView view() const {
        RuntimeView view{"NVML", static_cast<bool>(library_)};
        unsigned count = 0;
        if (const int status = status_ != 0 ? status_ : library_.call("nvmlDeviceGetCount_v2", &count)) {
            const auto* text = static_cast<const char*>(library_.create("nvmlErrorString", status));
            view.failure = text != nullptr ? text : fmt::format("error {}", status);
        }
        for (unsigned index = 0; index < count; ++index) {
            if (void* card = nullptr; library_.call("nvmlDeviceGetHandleByIndex_v2", index, &card) == 0) {
                const std::optional<PciInfo> pci = pci_of(card);
                view.devices.push_back({.vendor = Vendor::nvidia,
                                        .pci = pci ? std::optional(pci->address()) : std::nullopt,
                                        .uuid = text("nvmlDeviceGetUUID", card),
                                        .model = text("nvmlDeviceGetName", card),
                                        .handle = card});
            }
        }
        return view;
    }

    void describe(const ShownDevice& shown, const NodeLayout& layout, Device& card) const {
        card.uuid = shown.uuid;
        card.model = shown.model;
        if (const std::optional<PciInfo> pci = pci_of(shown.handle); pci && card.product == 0) {
            card.product = static_cast<int>(pci->product_and_vendor >> 16);
        }
        // An idle GPU slows its link down, so sysfs understates it.
        constexpr std::array lane_bandwidth{0.25e9, 0.5e9, 0.985e9, 1.969e9, 3.938e9, 7.563e9};
        const unsigned generation = number("nvmlDeviceGetMaxPcieLinkGeneration", shown.handle);
        const unsigned lanes = number("nvmlDeviceGetMaxPcieLinkWidth", shown.handle);
        if (generation >= 1 && generation <= lane_bandwidth.size() && lanes > 0) {
            card.bandwidth = lane_bandwidth[generation - 1] * lanes;
        }
        card.links.clear();
        constexpr unsigned most_links = 36;
        for (unsigned link = 0; link < most_links; ++link) {
            if (number("nvmlDeviceGetNvLinkState", shown.handle, link) == 1) {
                add_link(shown.handle, link, layout, card);
            }
        }
    }

    /// The card itself, or its slices when MIG is on. CUDA knows a slice by its UUID, and by an older name.
    [[nodiscard]] std::vector<Device> parts_of(void* handle, Device card) const {
        unsigned enabled = 0;
        unsigned pending = 0;
        if (library_.call("nvmlDeviceGetMigMode", handle, &enabled, &pending) != 0 || enabled == 0) {
            return {card};
        }
        std::vector<Device> slices;
        for (unsigned index = 0, end = number("nvmlDeviceGetMaxMigDeviceCount", handle); index < end;
             ++index) {
            if (void* mig = nullptr;
                library_.call("nvmlDeviceGetMigDeviceHandleByIndex", handle, index, &mig) == 0) {
                Device& slice = slices.emplace_back(card);
                slice.uuid = text("nvmlDeviceGetUUID", mig);
                slice.os_names.push_back(fmt::format("MIG-{}/{}/{}", card.uuid,
                                                     number("nvmlDeviceGetGpuInstanceId", mig),
                                                     number("nvmlDeviceGetComputeInstanceId", mig)));
                slice.partition = index;
                slice.id = stable_id(slice);
                slice.links.clear();
            }
        }
        card.hidden_by = "MIG is on, and this process may use no slice of it";
        return slices.empty() ? std::vector{card} : slices;
    }

private:
    [[nodiscard]] std::string text(const char* function, void* device) const {
        std::array<char, 128> buffer{};
        library_.call(function, device, buffer.data(), static_cast<unsigned>(buffer.size() - 1));
        return buffer.data();
    }

    /// 0 if the query fails.
    template <class... Args>
    [[nodiscard]] unsigned number(const char* function, Args... args) const {
        unsigned value = 0;
        return library_.call(function, args..., &value) == 0 ? value : 0;
    }

    [[nodiscard]] std::optional<PciInfo> pci_of(void* device) const {
        PciInfo info{};
        return library_.call("nvmlDeviceGetPciInfo_v3", device, &info) == 0 ? std::optional(info)
                                                                            : std::nullopt;
    }

    void add_link(void* handle, unsigned index, const NodeLayout& layout, Device& card) const {
        constexpr unsigned to_processor = 1;
        constexpr unsigned to_switch = 2;
        DeviceLink link{.medium = "nvlink", .bandwidth = nvlink_lane_bandwidth(card.product)};
        const unsigned type = number("nvmlDeviceGetNvLinkRemoteDeviceType", handle, index);
        PciInfo remote{};
        if (type == to_switch) {
            link.to = DeviceLink::To::fabric;
        } else if (type == to_processor && !card.dies.empty()) {
            link.to = DeviceLink::To::package;
            link.package = layout.dies[card.dies.front()].package;
        } else if (library_.call("nvmlDeviceGetNvLinkRemotePciInfo_v2", handle, index, &remote) == 0) {
            link.peer = remote.address().text();
        } else {
            return;
        }
        bond(card, link);
    }

    VendorLibrary library_{"libnvidia-ml.so.1"};
    int status_;
};
} // namespace

RuntimeView add_nvidia_details(NodeLayout& layout) {
    const Nvml nvml;
    RuntimeView view = nvml.view();
    const auto on_the_bus = [&](const ShownDevice& shown) { return find_shown(layout, shown).has_value(); };
    view.installed =
        view.installed &&
        (is_this_machine(layout) ||
         (!view.devices.empty() && std::all_of(view.devices.begin(), view.devices.end(), on_the_bus)));
    if (!view.installed || !view.failure.empty()) {
        return view;
    }
    std::set<std::string> replaced;
    std::vector<Device> offered;
    for (const ShownDevice& shown : view.devices) {
        const std::optional<int> known = find_shown(layout, shown);
        Device card = layout.devices[known ? *known : add_shown(layout, shown)];
        replaced.insert(card.id);
        nvml.describe(shown, layout, card);
        for (Device& part : nvml.parts_of(shown.handle, card)) {
            offered.push_back(std::move(part));
        }
    }
    withdraw_cards(layout, Vendor::nvidia, replaced);
    layout.devices.insert(layout.devices.end(), offered.begin(), offered.end());
    return view;
}
} // namespace topomgr
