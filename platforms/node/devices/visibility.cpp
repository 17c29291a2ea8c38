#include "platforms/node/devices/visibility.hpp"

#include "platforms/node/devices/device_list.hpp"
#include "topomgr/detail/fail.hpp"
#include "topomgr/detail/strings.hpp"

#include <algorithm>
#include <cstdlib>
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

void blame(const Devices& before, const Devices& after, const char* variable, const std::string& value) {
    for (Device* device : before) {
        if (!contains(after, device)) {
            device->visible_as.reset();
            device->hidden_by = fmt::format("{}={}", variable, quoted(value));
        }
    }
}

/// An index, or a prefix of one UUID only.
Device* entry_of(const Devices& devices, std::string_view entry) {
    if (const auto index = to_integer(entry)) {
        return *index >= 0 && *index < std::ssize(devices) ? devices[*index] : nullptr;
    }
    const auto matches = [&, prefix = lower_case(entry)](const Device* device) {
        return prefix.size() > 4 && lower_case(device->uuid).starts_with(prefix);
    };
    const bool unique = std::count_if(devices.begin(), devices.end(), matches) == 1;
    return unique ? *std::find_if(devices.begin(), devices.end(), matches) : nullptr;
}

/// CUDA reads an index as far as its digits go, so "0-3" is 0. It takes indices or UUIDs, as the first entry
/// says.
std::string_view as_cuda_reads(std::string_view entry, std::string_view list) {
    const bool takes_uuids = list.starts_with("GPU-") || list.starts_with("MIG-");
    const bool is_uuid = entry.starts_with("GPU-") || entry.starts_with("MIG-");
    return takes_uuids != is_uuid ? ""
           : is_uuid              ? entry
                                  : entry.substr(0, entry.find_first_not_of("0123456789", 1));
}

/// A list that filters and reorders, and ends at its first bad entry. For CUDA a repeated entry voids it.
Devices follow_list(const Devices& devices, const char* variable, const Environment& environment,
                    bool is_cuda = false) {
    const std::optional<std::string> value = environment(variable);
    if (!value) {
        return devices;
    }
    Devices shown;
    for (const std::string_view entry : split(*value, ',')) {
        Device* device = entry_of(devices, is_cuda ? as_cuda_reads(trim(entry), *value) : trim(entry));
        if (device == nullptr || contains(shown, device)) {
            shown.resize(device != nullptr && is_cuda ? 0 : shown.size());
            break;
        }
        shown.push_back(device);
    }
    blame(devices, shown, variable, *value);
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
    if (environment("CUDA_DEVICE_ORDER") != "PCI_BUS_ID" && !order_as_recorded(gpus, "cuda") &&
        std::any_of(gpus.begin(), gpus.end(), differs)) {
        layout.assumptions.emplace_back("CUDA numbers these unlike GPUs in PCI order, though it puts the "
                                        "fastest first unless CUDA_DEVICE_ORDER=PCI_BUS_ID");
    }
    number_in_order(follow_list(gpus, "CUDA_VISIBLE_DEVICES", environment, true));
}

void apply_amd(NodeLayout& layout, const Environment& environment) {
    Devices gpus = offered_gpus(layout, Vendor::amd);
    if (!order_as_recorded(gpus, "kfd")) {
        order_as_recorded(gpus, "rsmi");
    }
    select_by_position(gpus);
    number_for_hip(follow_list(gpus, "ROCR_VISIBLE_DEVICES", environment), environment);
}

/// The mask filters without reordering. It counts tiles or, in the composite hierarchy, cards and their
/// tiles.
void apply_intel(NodeLayout& layout, const Environment& environment) {
    Devices gpus = offered_gpus(layout, Vendor::intel);
    select_by_position(gpus);
    if (environment("ZE_ENABLE_PCI_ID_DEVICE_ORDER") != "1") {
        order_as_recorded(gpus, "ze");
    }
    const std::string mask = environment("ZE_AFFINITY_MASK").value_or("");
    const std::optional<std::string> hierarchy = environment("ZE_FLAT_DEVICE_HIERARCHY");
    const bool composite = hierarchy ? hierarchy == "COMPOSITE" : mask.find('.') != std::string::npos;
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
        if (mask.empty() || std::any_of(entries.begin(), entries.end(), is_named)) {
            const int shown_card = shown_cards.try_emplace(gpu->card, shown_cards.size()).first->second;
            gpu->visible_as = composite ? shown_card : static_cast<int>(shown.size());
            shown.push_back(gpu);
        }
    }
    blame(gpus, shown, "ZE_AFFINITY_MASK", mask);
}

/// Also numbers the accelerators of vendors that have no variable.
void apply_xeon_phi(NodeLayout& layout, const Environment& environment) {
    Devices cards;
    Devices others;
    for (Device& device : layout.devices) {
        if (device.is_xeon_phi()) {
            device.selector = device.name.substr(std::string_view("mic").size());
            cards.push_back(&device);
        } else if (device.is_accelerator() && device.vendor == Vendor::other) {
            others.push_back(&device);
        }
    }
    number_in_order(others);
    order_as_recorded(cards, "mic");
    Devices shown = cards;
    if (const std::optional<std::string> value = environment("OFFLOAD_DEVICES")) {
        const std::vector<std::string_view> entries = split(*value, ',');
        std::erase_if(shown, [&](const Device* card) {
            return std::none_of(entries.begin(), entries.end(),
                                [&](std::string_view entry) { return trim(entry) == card->selector; });
        });
        blame(cards, shown, "OFFLOAD_DEVICES", *value);
    }
    number_in_order(shown);
}
} // namespace

std::optional<std::string> process_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

void number_in_order(const Devices& devices) {
    for (int ordinal = 0; ordinal < std::ssize(devices); ++ordinal) {
        devices[ordinal]->visible_as = ordinal;
        devices[ordinal]->hidden_by.clear();
    }
}

void number_for_hip(Devices gpus, const Environment& environment) {
    for (const char* variable : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}) {
        if (environment(variable)) {
            gpus = follow_list(gpus, variable, environment);
            break;
        }
    }
    number_in_order(gpus);
}

void apply_visibility(NodeLayout& layout, const Environment& environment) {
    apply_nvidia(layout, environment);
    apply_amd(layout, environment);
    apply_intel(layout, environment);
    apply_xeon_phi(layout, environment);
}

void add_named_mig_slices(NodeLayout& layout, const Environment& environment) {
    const Devices gpus = offered_gpus(layout, Vendor::nvidia);
    const std::string value = environment("CUDA_VISIBLE_DEVICES").value_or("");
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
