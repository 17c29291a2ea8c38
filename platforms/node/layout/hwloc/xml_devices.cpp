#include "platforms/node/layout/hwloc/xml_devices.hpp"

#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/devices/pci_ids.hpp"
#include "platforms/node/layout/limits.hpp"
#include "platforms/node/layout/sysfs.hpp"
#include "topomgr/support/hexadecimal.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace topomgr {
namespace {
/// What an OS device's name says about it: "cuda3" is of the family "cuda".
struct OsDevice {
    pugi::xml_node object;
    std::string name;
    std::string family;
};

void collect_os_devices(const HwlocDocument& document, pugi::xml_node parent, std::vector<OsDevice>& found) {
    for (const pugi::xml_node child : parent.children("object")) {
        if (document.type_of(child) == HWLOC_OBJ_OS_DEVICE) {
            const std::string name = name_in(child, "name");
            const std::string family = name.substr(0, name.find_first_of("0123456789"));
            const bool is_tile = family == "ze" && name.find('.') != std::string::npos;
            found.push_back({child, name, is_tile ? "tile" : family});
            collect_os_devices(document, child, found);
        }
    }
}

/// Processors, memory or a bus that stood where they cannot be would otherwise go unseen.
void require_only_devices_below(const HwlocDocument& document, pugi::xml_node parent) {
    const bool is_bridge = document.type_of(parent) == HWLOC_OBJ_BRIDGE;
    for (const pugi::xml_node child : parent.children("object")) {
        const hwloc_obj_type_t type = document.type_of(child);
        if (type != HWLOC_OBJ_OS_DEVICE && type != HWLOC_OBJ_MISC && !(is_bridge && is_io(type))) {
            document.blame(child, fmt::format("a {} cannot be inside a {}", name_in(child, "type"),
                                              name_in(parent, "type")));
        }
        require_only_devices_below(document, child);
    }
}

/// The accelerator that a runtime's OS device stands for, where the bus does not tell.
std::optional<Device> accelerator_behind(const OsDevice& os) {
    Device device;
    if (os.family == "cuda" || os.family == "nvml") {
        device.vendor = Vendor::nvidia;
    } else if (os.family == "rsmi") {
        device.vendor = Vendor::amd;
    } else if (os.family == "ze" || os.family == "tile") {
        device.vendor = Vendor::intel;
    } else if (os.family == "mic" && info_of(os.object, "CoProcType") == "MIC") {
        device.kind = DeviceKind::coprocessor;
        device.vendor = Vendor::intel;
        device.product = 0x2250;
    } else if (os.family != "opencl" || info_of(os.object, "OpenCLDeviceType") == "CPU") {
        return std::nullopt;
    }
    return device;
}

std::string first_info(pugi::xml_node object, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (std::string value = info_of(object, name); !value.empty()) {
            return value;
        }
    }
    return "";
}

void adopt(const OsDevice& os, Device& device) {
    device.os_names.push_back(os.name);
    if (const auto model = first_info(os.object, {"GPUModel", "LevelZeroModel"}); !model.empty()) {
        device.model = model;
    }
    // Published files often have their UUIDs blanked out.
    const auto uuid = first_info(os.object, {"NVIDIAUUID", "AMDUUID", "LevelZeroUUID"});
    if (uuid.find_first_not_of("GPU-0") != uuid.npos) {
        // hwloc leaves out the leading zeros that ROCr has.
        device.uuid = os.family == "rsmi" ? fmt::format("GPU-{:0>16}", uuid) : uuid;
    }
}

/// The state of an InfiniBand port that works.
constexpr std::string_view active = "4";

class DeviceReader {
public:
    DeviceReader(const HwlocDocument& document, NodeLayout& layout) : document_(document), layout_(layout) {}

    void read(const Attachment& attachment) {
        for (const pugi::xml_node child : attachment.object.children("object")) {
            if (is_io(document_.type_of(child))) {
                require_only_devices_below(document_, child);
            }
        }
        here_ = &attachment;
        read_bus(attachment.object, std::nullopt, false);
    }

    void read_links(const std::map<std::int64_t, int>& package_of_object) {
        const auto named = [&](std::string_view name) {
            const pugi::xml_node element = document_.topology().find_child(
                [&](pugi::xml_node child) { return child.attribute("name").value() == name; });
            return document_.matrix(element);
        };
        const HwlocDocument::Matrix xgmi_hops = named("XGMIHops");
        for (const auto& [name, medium] : {std::pair{"NVLinkBandwidth", "nvlink"},
                                           {"XGMIBandwidth", "xgmi"},
                                           {"XeLinkBandwidth", "xelink"}}) {
            const HwlocDocument::Matrix matrix = named(name);
            const bool has_hops = medium == std::string_view("xgmi") && xgmi_hops.objects == matrix.objects;
            for (std::size_t row = 0; row < matrix.objects.size(); ++row) {
                for (std::size_t column = 0; column < matrix.objects.size(); ++column) {
                    if (row != column && matrix.at(row, column) > 0 &&
                        (!has_hops || xgmi_hops.at(row, column) <= 1)) {
                        DeviceLink link{.medium = medium, .bandwidth = matrix.at(row, column) * 1e6};
                        add_link(matrix.objects[row], matrix.objects[column], link, package_of_object);
                    }
                }
            }
        }
    }

private:
    /// Bytes per second; 0 if unknown.
    [[nodiscard]] double link_speed(pugi::xml_node object) const {
        const char* text = object.attribute("pci_link_speed").as_string("0");
        const double speed = to_real(text).value_or(-1) * 1e9;
        if (speed < 0 || speed > limits::bandwidth) {
            document_.blame(object, fmt::format("expected a pci_link_speed in GB/s, such as 15.75, found {}",
                                                quoted(text)));
        }
        return speed;
    }

    /// Below a host bridge, bridges take turns: a port of what is above, then the top of a switch.
    void read_bus(pugi::xml_node parent, std::optional<int> bridge, bool ports_come_next) {
        for (const pugi::xml_node child : parent.children("object")) {
            const hwloc_obj_type_t type = document_.type_of(child);
            if (type == HWLOC_OBJ_PCI_DEVICE) {
                read_function(child, bridge);
            } else if (type == HWLOC_OBJ_BRIDGE && ports_come_next) {
                read_bus(child, bridge, false);
            } else if (type == HWLOC_OBJ_BRIDGE) {
                // "0000:[2b-3b]" is the range of buses below it.
                std::string buses = name_in(child, "bridge_pci");
                std::erase(buses, '[');
                const std::string name =
                    (bridge ? "switch-" : "hostbridge-") + buses.substr(0, buses.find('-'));
                layout_.bridges.push_back({name, bridge, bridge ? link_speed(child) : 0});
                document_.require_within(child, layout_.bridges.size(), limits::bridges, "PCIe switches");
                read_bus(child, layout_.bridges.size() - 1, true);
            }
        }
        std::vector<OsDevice> strays;
        collect_os_devices(document_, parent, strays);
        Device device;
        device.bridge = bridge;
        add_accelerators(parent, device, strays, false);
    }

    void read_function(pugi::xml_node object, std::optional<int> bridge) {
        Device device;
        device.bridge = bridge;
        device.bandwidth = link_speed(object);
        device.model = info_of(object, "PCIDevice");
        device.pci = PciAddress::parse(object.attribute("pci_busid").value());
        // "0302 [10de:1db1] ..." is the class, the vendor and the product.
        const std::string type = std::string(object.attribute("pci_type").value()) + std::string(16, ' ');
        const auto pci_class = to_hexadecimal(type.substr(0, 4));
        const auto vendor = to_hexadecimal(type.substr(6, 4));
        const auto product = to_hexadecimal(type.substr(11, 4));
        if (!device.pci || !pci_class || !vendor || !product) {
            document_.blame(object, "a PCIDev needs a pci_busid like \"0000:04:00.0\" and a pci_type like "
                                    "\"0302 [10de:1db1] [10de:1212] a1\"");
        }
        if (!addresses_.insert(*device.pci).second) {
            document_.blame(object, fmt::format("PCI address {} appears twice", device.pci->text()));
        }
        const PciIdentity identity{*pci_class, *vendor, *product};
        device.vendor = vendor_of(identity);
        device.product = static_cast<int>(*product);
        if (is_nvswitch(identity) || object.attribute("subtype").value() == std::string_view("NVSwitch")) {
            switches_.insert(object.attribute("gp_index").as_llong(-1));
        }
        std::vector<OsDevice> os_devices;
        collect_os_devices(document_, object, os_devices);
        const std::optional<DeviceKind> kind = kind_of(identity);
        device.kind = kind.value_or(DeviceKind::gpu);
        if (kind == DeviceKind::nic) {
            add_nic(object, device, os_devices, is_fast_fabric(identity));
        } else {
            add_accelerators(object, device, os_devices, kind.has_value());
        }
    }

    void add_nic(pugi::xml_node object, Device device, const std::vector<OsDevice>& os_devices, bool fast) {
        device.carries_traffic = fast;
        for (const OsDevice& os : os_devices) {
            // Version 3 turned the type from a number into a set of bits.
            const unsigned type = os.object.attribute("osdev_type").as_uint();
            const bool is_verbs = document_.version() < 3 ? type == 3 : (type & 32) != 0;
            device.os_names.insert(is_verbs ? device.os_names.begin() : device.os_names.end(), os.name);
            if (is_verbs) {
                choose_port(os, device);
            }
        }
        add(object, std::move(device));
    }

    /// Adds a name such as "mlx5_0:1". Ports that are down rule a NIC out, except in a saved file where all
    /// are, which only shows how they were.
    void choose_port(const OsDevice& os, Device& nic) {
        const std::string first = info_of(os.object, "Port1State");
        const bool first_is_down = !first.empty() && first != active;
        const bool second_is_up = info_of(os.object, "Port2State") == active;
        if (first_is_down && !second_is_up) {
            if (layout_.name == local_layout_name || has_active_port_) {
                nic.carries_traffic = false;
                return;
            }
            layout_.assumptions.push_back(
                fmt::format("{} works, though it was down when saved (--nics)", os.name));
        }
        nic.os_names.push_back(os.name + (first_is_down && second_is_up ? ":2" : ":1"));
    }

    /// Each runtime shows an accelerator once, so several OS devices of one family are several partitions or,
    /// without a PCI parent, several cards.
    void add_accelerators(pugi::xml_node object, Device whole, const std::vector<OsDevice>& os_devices,
                          bool known_from_bus) {
        std::map<std::string, std::vector<const OsDevice*>> families;
        std::size_t count = known_from_bus ? 1 : 0;
        for (const OsDevice& os : os_devices) {
            const std::optional<Device> shown = accelerator_behind(os);
            if (!shown) {
                continue;
            }
            auto& family = families[os.family];
            family.push_back(&os);
            // Two OpenCL platforms may show the same device.
            count = std::max(count, os.family == "opencl" ? 1 : family.size());
            if (!whole.pci && shown->vendor != Vendor::other) {
                whole.kind = shown->kind;
                whole.vendor = shown->vendor;
                whole.product = shown->product;
            }
        }
        for (std::size_t part = 0; part < count; ++part) {
            Device device = whole;
            device.partition = count > 1 && whole.pci ? std::optional<int>(part) : std::nullopt;
            for (const auto& [name, family] : families) {
                if (family.size() == count || count == 1) {
                    adopt(*family[part], device);
                    device_of_object_[family[part]->object.attribute("gp_index").as_llong(-1)] =
                        layout_.devices.size();
                } else if (device.model.empty()) {
                    device.model = first_info(family.front()->object, {"GPUModel", "LevelZeroModel"});
                }
            }
            add(object, std::move(device));
        }
    }

    void add(pugi::xml_node object, Device device) {
        document_.require_within(object, layout_.devices.size() + 1, limits::devices, "devices");
        locate(device, layout_, here_->first_core, here_->end_core, here_->numa);
        device.id = stable_id(device);
        if (device.pci && !device.partition) {
            device_of_object_[object.attribute("gp_index").as_llong(-1)] = layout_.devices.size();
        }
        layout_.devices.push_back(std::move(device));
    }

    void add_link(std::int64_t from, std::int64_t to, DeviceLink link,
                  const std::map<std::int64_t, int>& package_of_object) {
        const auto source = device_of_object_.find(from);
        if (source == device_of_object_.end()) {
            return;
        }
        Device& device = layout_.devices[source->second];
        if (const auto peer = device_of_object_.find(to); peer != device_of_object_.end()) {
            link.peer = layout_.devices[peer->second].id;
        } else if (const auto package = package_of_object.find(to); package != package_of_object.end()) {
            link.to = DeviceLink::To::package;
            link.package = package->second;
        } else if (switches_.contains(to)) {
            link.to = DeviceLink::To::fabric;
        } else {
            return;
        }
        if (link.medium == "nvlink") {
            const double lanes = link.bandwidth / nvlink_lane_bandwidth(device.product);
            link.lanes = static_cast<int>(std::lround(std::clamp(lanes, 1.0, 1000.0)));
        }
        bond(device, link);
        document_.require_within(document_.topology(), device.links.size(), limits::links_of_device,
                                 "links of " + device.id);
    }

    const HwlocDocument& document_;
    const bool has_active_port_ =
        !document_.topology()
             .find_node([](pugi::xml_node node) {
                 return info_of(node, "Port1State") == active || info_of(node, "Port2State") == active;
             })
             .empty();
    NodeLayout& layout_;
    /// The one that is being read.
    const Attachment* here_ = nullptr;
    std::set<PciAddress> addresses_;
    std::map<std::int64_t, std::size_t> device_of_object_;
    std::set<std::int64_t> switches_;
};
} // namespace

void read_hwloc_devices(const HwlocDocument& document, std::span<const Attachment> attachments,
                        const std::map<std::int64_t, int>& package_of_object, NodeLayout& layout) {
    DeviceReader reader(document, layout);
    for (const Attachment& attachment : attachments) {
        reader.read(attachment);
    }
    reader.read_links(package_of_object);
}
} // namespace topomgr
