#include "platforms/node/runtimes/inventory.hpp"

#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/devices/visibility.hpp"
#include "platforms/node/layout/layout_source.hpp"
#include "platforms/node/runtimes/drivers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace topomgr {
namespace {
bool is_of(const Device& device, Vendor vendor, DeviceKind kind = DeviceKind::gpu) {
    return device.vendor == vendor && device.kind == kind;
}

/// The device of each of the view's entries. One without an address, as Intel's OpenCL shows a Xeon Phi, is
/// taken to be the next visible device of its vendor and kind.
std::vector<std::optional<int>> match(const NodeLayout& layout, const RuntimeView& view) {
    std::vector<std::optional<int>> matches;
    for (const ShownDevice& shown : view.devices) {
        std::optional<int> found = find_shown(layout, shown);
        const auto is_taken = [&](int index) {
            return std::count(matches.begin(), matches.end(), index) > 0;
        };
        for (int index = 0; index < std::ssize(layout.devices); ++index) {
            const Device& device = layout.devices[index];
            const bool fits = shown.pci
                                  ? device.pci == shown.pci && device.partition && found && is_taken(*found)
                                  : is_of(device, shown.vendor, shown.kind) && !found;
            if (fits && device.visible_as && !is_taken(index)) {
                found = index;
            }
        }
        matches.push_back(found);
    }
    return matches;
}

class Reconciler {
public:
    explicit Reconciler(DeviceInventory& inventory) : inventory_(inventory), layout_(inventory.layout) {}

    /// `owner` is the vendor whose GPUs the runtime must show; OpenCL answers for those of which it shows
    /// any. Returns the runtime's ordinals, if it describes this layout.
    const RuntimeReport* add(const RuntimeView& view, std::optional<Vendor> owner) {
        const std::vector<std::optional<int>> matches = match(layout_, view);
        const bool all_known =
            !matches.empty() && std::count(matches.begin(), matches.end(), std::nullopt) == 0;
        if (!view.installed || !(is_this_machine(layout_) || all_known)) {
            return nullptr;
        }
        RuntimeReport report{view.name, view.failure,
                             std::vector<std::optional<int>>(layout_.devices.size())};
        for (int ordinal = static_cast<int>(matches.size()) - 1; ordinal >= 0; --ordinal) {
            if (matches[ordinal]) {
                report.ordinals[*matches[ordinal]] = ordinal;
            }
        }
        for (int index = 0; index < std::ssize(layout_.devices); ++index) {
            const Device& device = layout_.devices[index];
            const auto is_sibling = [&](const ShownDevice& shown) {
                return is_of(device, shown.vendor, shown.kind);
            };
            const bool expected = owner ? is_of(device, *owner)
                                        : std::any_of(view.devices.begin(), view.devices.end(), is_sibling);
            if (expected && !report.ordinals[index] && !(view.name == "NVML" && device.partition)) {
                inventory_.missing.push_back({index, view.name, likely_cause(device, view)});
            }
        }
        return &inventory_.runtimes.emplace_back(std::move(report));
    }

    /// Takes the runtime's word for which of a vendor's accelerators there are, and returns them in its
    /// order.
    std::vector<Device*> adopt(const RuntimeReport& report, Vendor vendor) {
        for (const MissingDevice& missing : inventory_.missing) {
            if (Device& device = layout_.devices[missing.device];
                missing.runtime == report.name && device.vendor == vendor) {
                device.visible_as.reset();
                device.hidden_by = missing.likely_cause;
            }
        }
        std::vector<Device*> shown;
        for (std::size_t index = 0; index < layout_.devices.size(); ++index) {
            if (report.ordinals[index] && layout_.devices[index].vendor == vendor) {
                shown.push_back(&layout_.devices[index]);
            }
        }
        const auto ordinal = [&](const Device* device) {
            return report.ordinals[device - layout_.devices.data()];
        };
        std::sort(shown.begin(), shown.end(), [&](auto* a, auto* b) { return ordinal(a) < ordinal(b); });
        return shown;
    }

private:
    [[nodiscard]] std::string likely_cause(const Device& device, const RuntimeView& view) const {
        // NVML ignores the variables, which are what a reason with "=" names.
        const bool by_variable = device.hidden_by.find('=') != std::string::npos;
        if (!device.hidden_by.empty() && !(by_variable && view.name == "NVML")) {
            return device.hidden_by;
        }
        if (!view.failure.empty()) {
            return fmt::format("{} did not start: {}", view.name, view.failure);
        }
        if (device.uuid.starts_with("MIG-")) {
            return "a process gets only one MIG slice; name this one in CUDA_VISIBLE_DEVICES";
        }
        if (device.is_xeon_phi()) {
            return "the card is not booted (see micctrl --status), or the runtime is one of Intel's early "
                   "ones, which showed a single card";
        }
        return why_not_offered(device);
    }

    DeviceInventory& inventory_;
    NodeLayout& layout_;
};
} // namespace

DeviceInventory take_inventory(const LayoutRequest& request, AskRuntimes ask, const std::string& host) {
    DeviceInventory inventory{LayoutSource(request).read(host), {}, {}};
    NodeLayout& layout = inventory.layout;
    const auto worth_asking = [&](std::optional<Vendor> vendor) {
        const auto is_theirs = [&](const Device& device) {
            return device.is_accelerator() && device.vendor == vendor.value_or(device.vendor);
        };
        return ask != AskRuntimes::none &&
               (is_this_machine(layout) ||
                std::any_of(layout.devices.begin(), layout.devices.end(), is_theirs));
    };
    const RuntimeView nvml = worth_asking(Vendor::nvidia) ? add_nvidia_details(layout) : RuntimeView();
    const RuntimeView cuda = worth_asking(Vendor::nvidia) ? cuda_view() : RuntimeView();
    const RuntimeView hsa = worth_asking(Vendor::amd) ? hsa_view() : RuntimeView();
    const RuntimeView opencl =
        ask == AskRuntimes::all && worth_asking(std::nullopt) ? opencl_view() : RuntimeView();
    for (const RuntimeView* view : {&cuda, &hsa}) {
        for (const ShownDevice& shown : view->devices) {
            if (is_this_machine(layout) && !find_shown(layout, shown)) {
                add_shown(layout, shown);
            }
        }
    }
    complete_layout(layout, request);

    Reconciler reconciler(inventory);
    reconciler.add(nvml, Vendor::nvidia);
    if (const RuntimeReport* report = reconciler.add(cuda, Vendor::nvidia)) {
        number_in_order(reconciler.adopt(*report, Vendor::nvidia));
    }
    if (const RuntimeReport* report = reconciler.add(hsa, Vendor::amd)) {
        number_for_hip(reconciler.adopt(*report, Vendor::amd), request.environment);
    }
    if (const RuntimeReport* report = reconciler.add(opencl, std::nullopt)) {
        std::vector<Device*> cards = reconciler.adopt(*report, Vendor::intel);
        std::erase_if(cards, [](const Device* card) { return !card->is_xeon_phi() || !card->visible_as; });
        number_in_order(cards);
    }
    return inventory;
}

std::vector<int> visible_accelerators(const NodeLayout& layout) {
    std::vector<int> visible;
    for (int index = 0; index < std::ssize(layout.devices); ++index) {
        if (layout.devices[index].visible_as) {
            visible.push_back(index);
        }
    }
    const auto order = [&](int index) {
        const Device& device = layout.devices[index];
        return std::tuple(device.vendor, device.kind, device.visible_as);
    };
    std::stable_sort(visible.begin(), visible.end(), [&](int a, int b) { return order(a) < order(b); });
    // Two tiles that Level Zero shows as one card are one device to the program.
    visible.erase(
        std::unique(visible.begin(), visible.end(), [&](int a, int b) { return order(a) == order(b); }),
        visible.end());
    return visible;
}
} // namespace topomgr
