#include "platforms/node/devices/visibility.hpp"

#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/layout/limits.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/environment.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace topomgr {
namespace {
using Devices = std::vector<Device*>;

bool contains(const Devices& devices, const Device* device) {
    return std::count(devices.begin(), devices.end(), device) > 0;
}

/// In PCI order.
Devices offered_gpus(NodeLayout& layout, Vendor vendor) {
    Devices gpus;
    for (Device& device : layout.devices) {
        if (device.kind == DeviceKind::gpu && device.vendor == vendor && device.hidden_by.empty()) {
            gpus.push_back(&device);
        }
    }
    return gpus;
}

/// Takes the order that a runtime's names record, if all devices have one.
bool order_as_recorded(Devices& devices, std::string_view family) {
    const auto number = [&](const Device* device) { return os_number(*device, family); };
    const bool recorded = std::all_of(devices.begin(), devices.end(), number);
    if (recorded) {
        std::stable_sort(devices.begin(), devices.end(),
                         [&](auto* a, auto* b) { return number(a) < number(b); });
    }
    return recorded;
}

void select_by_position(const Devices& devices) {
    for (std::size_t index = 0; index < devices.size(); ++index) {
        devices[index]->selector = std::to_string(index);
    }
}

void hide_the_rest(const Devices& before, const Devices& after, const char* variable,
                   const std::string& value) {
    for (Device* device : before) {
        if (!contains(after, device)) {
            device->visible_as.reset();
            device->hidden_by = fmt::format("{}={}", variable, quoted(value));
        }
    }
}

/// An index, a prefix of one UUID only, or the older name of a MIG slice.
Device* entry_of(const Devices& devices, std::string_view entry) {
    if (const auto index = to_integer(entry)) {
        return *index >= 0 && *index < std::ssize(devices) ? devices[*index] : nullptr;
    }
    const auto matches = [&, prefix = lower_case(entry)](const Device* device) {
        return (prefix.size() > 4 && lower_case(device->uuid).starts_with(prefix)) ||
               (entry.starts_with("MIG-") &&
                std::count(device->os_names.begin(), device->os_names.end(), entry) > 0);
    };
    const bool unique = std::count_if(devices.begin(), devices.end(), matches) == 1;
    return unique ? *std::find_if(devices.begin(), devices.end(), matches) : nullptr;
}

/// Whose rules a list of devices follows.
enum class Runtime { cuda, rocr, hip };

bool is_uuid(std::string_view entry) {
    return entry.starts_with("GPU-") || entry.starts_with("MIG-");
}

/// What the runtime makes of an entry of `list`; empty for a bad one.
std::string_view as_read_by(Runtime runtime, std::string_view entry, std::string_view list) {
    if (runtime == Runtime::hip) {
        // It takes no blanks, signs or leading zeros.
        return is_uuid(entry) || entry == std::to_string(to_integer(entry).value_or(0)) ? entry : "";
    }
    entry = trim(entry);
    // CUDA takes indices or UUIDs, as the first entry says, and reads "0-3" only as far as its digits go.
    if (runtime == Runtime::cuda && is_uuid(entry) != is_uuid(list)) {
        return "";
    }
    return runtime == Runtime::cuda && !is_uuid(entry)
               ? entry.substr(0, entry.find_first_not_of("0123456789", 1))
               : entry;
}

/// A list that filters and reorders, and ends at its first bad entry. A repeated entry voids it for CUDA,
/// ends it for ROCr, and is passed over by HIP.
Devices follow_list(const Devices& devices, const Environment& environment, const char* variable,
                    Runtime runtime) {
    const std::optional<std::string> value = environment.find(variable);
    if (!value) {
        return devices;
    }
    Devices shown;
    for (const std::string_view entry : split(*value, ',')) {
        Device* device = entry_of(devices, as_read_by(runtime, entry, *value));
        const bool repeated = contains(shown, device);
        if (repeated && runtime == Runtime::cuda) {
            shown.clear();
        }
        if (device == nullptr || (repeated && runtime != Runtime::hip)) {
            break;
        }
        if (!repeated) {
            shown.push_back(device);
        }
    }
    hide_the_rest(devices, shown, variable, *value);
    return shown;
}

void apply_nvidia(NodeLayout& layout, const Environment& environment) {
    Devices gpus = offered_gpus(layout, Vendor::nvidia);
    select_by_position(gpus);
    // Indices do not count MIG slices, nor the cards that hold them.
    const bool has_slices = std::any_of(gpus.begin(), gpus.end(),
                                        [](const Device* gpu) { return gpu->uuid.starts_with("MIG-"); });
    for (Device* gpu : gpus) {
        gpu->selector = has_slices && !gpu->uuid.empty() ? gpu->uuid : gpu->selector;
    }
    const auto differs = [&](const Device* gpu) { return gpu->product != gpus.front()->product; };
    if (environment.find("CUDA_DEVICE_ORDER") != "PCI_BUS_ID" && !order_as_recorded(gpus, "cuda") &&
        std::any_of(gpus.begin(), gpus.end(), differs)) {
        layout.assumptions.emplace_back("CUDA numbers these unlike GPUs in PCI order, though it puts the "
                                        "fastest first unless CUDA_DEVICE_ORDER=PCI_BUS_ID");
    }
    number_in_order(follow_list(gpus, environment, "CUDA_VISIBLE_DEVICES", Runtime::cuda));
}

void apply_amd(NodeLayout& layout, const Environment& environment) {
    Devices gpus = offered_gpus(layout, Vendor::amd);
    // ROCr follows the kernel driver, and OpenCL follows ROCr. The SMI's numbers are only PCI order again.
    if (!order_as_recorded(gpus, "kfd") && !order_as_recorded(gpus, "opencl0d") && gpus.size() > 1) {
        layout.assumptions.emplace_back(
            "ROCm numbers the GPUs in PCI order, though its kernel driver may not; "
            "--node-layout local has the real order");
    }
    select_by_position(gpus);
    number_for_hip(follow_list(gpus, environment, "ROCR_VISIBLE_DEVICES", Runtime::rocr), environment);
}

/// Whether Level Zero shows whole cards. By default it does, unless they have tiles.
bool is_composite(const Devices& gpus, const Environment& environment) {
    const std::string hierarchy = environment.find("ZE_FLAT_DEVICE_HIERARCHY").value_or("");
    const bool has_tiles =
        std::any_of(gpus.begin(), gpus.end(), [](const Device* gpu) { return gpu->partition; });
    return hierarchy == "COMPOSITE" || (hierarchy != "FLAT" && hierarchy != "COMBINED" && !has_tiles);
}

/// The mask filters without reordering. It counts tiles or, in the composite hierarchy, cards and their
/// tiles.
void apply_intel(NodeLayout& layout, const Environment& environment) {
    Devices gpus = offered_gpus(layout, Vendor::intel);
    select_by_position(gpus);
    if (environment.find("ZE_ENABLE_PCI_ID_DEVICE_ORDER") != "1") {
        order_as_recorded(gpus, "ze");
    }
    const std::string mask = environment.find("ZE_AFFINITY_MASK").value_or("");
    const bool shows_all = mask.empty() || mask == "default";
    const bool composite = is_composite(gpus, environment);
    std::vector<std::string_view> entries = split(mask, ',');
    std::transform(entries.begin(), entries.end(), entries.begin(), trim);
    std::map<int, int> cards;
    std::map<int, int> shown_cards;
    Devices shown;
    int tiles = 0;
    for (Device* gpu : gpus) {
        const std::string tile = std::to_string(tiles++);
        const std::string card = std::to_string(cards.try_emplace(gpu->card, cards.size()).first->second);
        const auto is_named = [&](std::string_view entry) {
            return composite
                       ? entry == card || entry == fmt::format("{}.{}", card, gpu->partition.value_or(0))
                       : entry == tile;
        };
        if (shows_all || std::any_of(entries.begin(), entries.end(), is_named)) {
            const int shown_card = shown_cards.try_emplace(gpu->card, shown_cards.size()).first->second;
            gpu->visible_as = composite ? shown_card : static_cast<int>(shown.size());
            shown.push_back(gpu);
        }
    }
    hide_the_rest(gpus, shown, "ZE_AFFINITY_MASK", mask);
}

void apply_xeon_phi(NodeLayout& layout, const Environment& environment) {
    Devices cards;
    for (Device& device : layout.devices) {
        if (device.is_xeon_phi()) {
            device.selector = device.name.substr(std::string_view("mic").size());
            cards.push_back(&device);
        }
    }
    order_as_recorded(cards, "mic");
    Devices shown = cards;
    if (const std::optional<std::string> value = environment.find("OFFLOAD_DEVICES")) {
        const std::vector<std::string_view> entries = split(*value, ',');
        std::erase_if(shown, [&](const Device* card) {
            return std::none_of(entries.begin(), entries.end(),
                                [&](std::string_view entry) { return trim(entry) == card->selector; });
        });
        hide_the_rest(cards, shown, "OFFLOAD_DEVICES", *value);
    }
    number_in_order(shown);
}

/// Their vendors have no variable.
void number_other_accelerators(NodeLayout& layout) {
    Devices others;
    for (Device& device : layout.devices) {
        if (device.is_accelerator() && device.vendor == Vendor::other) {
            others.push_back(&device);
        }
    }
    number_in_order(others);
}
} // namespace

void number_in_order(const Devices& devices) {
    for (int ordinal = 0; ordinal < std::ssize(devices); ++ordinal) {
        devices[ordinal]->visible_as = ordinal;
        devices[ordinal]->hidden_by.clear();
    }
}

void number_for_hip(const Devices& gpus, const Environment& environment) {
    constexpr std::array variables{"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"};
    const auto set = std::find_if(variables.begin(), variables.end(),
                                  [&](const char* name) { return environment.find(name); });
    number_in_order(set != variables.end() ? follow_list(gpus, environment, *set, Runtime::hip) : gpus);
}

void apply_visibility(NodeLayout& layout, const Environment& environment) {
    apply_nvidia(layout, environment);
    apply_amd(layout, environment);
    apply_intel(layout, environment);
    apply_xeon_phi(layout, environment);
    number_other_accelerators(layout);
}

void add_named_mig_slices(NodeLayout& layout, const Environment& environment) {
    const Devices gpus = offered_gpus(layout, Vendor::nvidia);
    const std::string value = environment.find("CUDA_VISIBLE_DEVICES").value_or("");
    std::vector<Device> slices;
    std::map<std::string, int> slices_of;
    for (const std::string_view piece : split(value, ',')) {
        const std::string_view entry = trim(piece);
        const auto is_entry = [&](const Device& slice) { return slice.uuid == entry; };
        if (!entry.starts_with("MIG-") || std::any_of(slices.begin(), slices.end(), is_entry)) {
            continue;
        }
        // The older form names its card: MIG-GPU-<uuid>/<GPU instance>/<compute instance>.
        const Device* card =
            gpus.size() == 1 ? gpus.front() : entry_of(gpus, entry.substr(4, entry.find('/') - 4));
        if (card != nullptr && !card->partition && !card->uuid.starts_with("MIG-")) {
            within_limit(std::ssize(layout.devices) + std::ssize(slices) + 1, limits::devices,
                         "devices and MIG slices");
            Device& slice = slices.emplace_back(*card);
            slice.id = slice.uuid = entry;
            slice.partition = slices_of[card->id]++;
            slice.os_names.clear();
            slice.links.clear();
        }
    }
    std::erase_if(layout.devices, [&](const Device& device) { return slices_of.contains(device.id); });
    layout.devices.insert(layout.devices.end(), slices.begin(), slices.end());
}
} // namespace topomgr
