#include "platforms/node/runtimes/inventory.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/model/device_names.hpp"
#include "topomgr/scoring/path.hpp"
#include "topomgr/support/cpu_sets.hpp"

#include <numeric>

namespace topomgr::cli {
namespace {
std::string number_or(const std::optional<int>& number, const char* otherwise) {
    return number ? std::to_string(*number) : otherwise;
}

Json describe_device(const DeviceInventory& inventory, int index) {
    const Device& device = inventory.layout.devices[index];
    Json row{{"id", device.id},
             {"name", device.name},
             {"kind", name_of(device.kind)},
             {"pci", device.pci ? Json(device.pci->text()) : Json()},
             {"numa", or_null(device.numa)},
             {"cpus", device.cpus},
             {"visible_as", or_null(device.visible_as)},
             {"hidden_by", or_null(device.hidden_by)},
             {"vendor", name_of(device.vendor)},
             {"model", or_null(device.model)},
             {"uuid", or_null(device.uuid)},
             {"card", device.card},
             {"partition", or_null(device.partition)},
             {"os_names", device.os_names},
             {"pcie_bandwidth", positive_or_null(device.bandwidth)},
             {"carries_traffic", device.carries_traffic},
             {"runtimes", Json::object()},
             {"missing_from", Json::object()}};
    for (const RuntimeReport& runtime : inventory.runtimes) {
        if (runtime.ordinals[index]) {
            row["runtimes"][runtime.name] = *runtime.ordinals[index];
        }
    }
    for (const MissingDevice& missing : inventory.missing) {
        if (missing.device == index) {
            row["missing_from"][missing.runtime] = missing.likely_cause;
        }
    }
    return row;
}

void print_list(const DeviceInventory& inventory, const std::vector<int>& shown) {
    Table rows{{"name", "id", "kind", "numa", "cpus", "visible as", "model"}};
    for (const int index : shown) {
        const Device& device = inventory.layout.devices[index];
        const char* use = device.carries_traffic ? "in use" : "not used";
        rows.push_back({device.name, device.id, std::string(name_of(device.kind)),
                        number_or(device.numa, "unknown"), format_cpu_list(device.cpus),
                        device.is_accelerator() ? number_or(device.visible_as, "hidden") : use,
                        device.model});
    }
    print_table(rows);
}

/// Unused NICs are left out, as nvidia-smi leaves out all but the fabric's.
void print_matrix(const NodeLayout& layout, std::vector<int> shown, bool json) {
    std::erase_if(shown, [&](int index) {
        return !layout.devices[index].is_accelerator() && !layout.devices[index].carries_traffic;
    });
    Table rows{{""}};
    Json objects = Json::array();
    for (const int from : shown) {
        const Device& device = layout.devices[from];
        rows[0].push_back(device.name);
        std::vector<std::string> row{device.name};
        Json connections = Json::object();
        for (const int to : shown) {
            connections[layout.devices[to].name] = row.emplace_back(connection_name(layout, from, to));
        }
        row.push_back(format_cpu_list(device.cpus));
        row.push_back(number_or(device.numa, "unknown"));
        rows.push_back(row);
        objects.push_back({{"id", device.id}, {"name", device.name}, {"to", connections}});
    }
    if (json) {
        print_json(objects);
        return;
    }
    rows[0].insert(rows[0].end(), {"CPU Affinity", "NUMA Affinity"});
    print_table(rows);
    print_verbatim("\nX     the device itself          PIX   through one PCIe switch\n"
                   "CARD  two parts of one card      PXB   through several switches\n"
                   "NV#   # bonded NVLinks           PHB   through one host bridge\n"
                   "XGMI  AMD's Infinity Fabric      NODE  between host bridges of one NUMA node\n"
                   "XE    Intel's Xe Link            SYS   between NUMA nodes\n");
}

void print_notes(const DeviceInventory& inventory) {
    std::vector<bool> explained(inventory.layout.devices.size());
    for (const MissingDevice& missing : inventory.missing) {
        const Device& device = inventory.layout.devices[missing.device];
        explained[missing.device] = true;
        print_note("{} ({}) is on the bus but missing from {}; likely cause: {}", device.name, device.id,
                   missing.runtime, missing.likely_cause);
    }
    for (std::size_t index = 0; index < explained.size(); ++index) {
        if (const Device& device = inventory.layout.devices[index];
            !device.hidden_by.empty() && !explained[index]) {
            print_note("{} ({}) is hidden: {}", device.name, device.id, device.hidden_by);
        }
    }
    for (const std::string& assumption : inventory.layout.assumptions) {
        print_note("assumed: {}", assumption);
    }
}

struct Devices final : Command {
    void declare(Arguments& arguments) override {
        arguments.flag("--matrix", "Show how each two devices are joined, like nvidia-smi topo -m", matrix);
        arguments.flag("--mine", "Only the accelerators that this process sees, in its order", mine);
        arguments.flag("--no-runtimes",
                       "Predict from the variables, without starting CUDA, NVML, HSA or OpenCL", no_runtimes);
        declare_json(arguments, json);
    }

    int run(const Settings& settings) override {
        const DeviceInventory inventory =
            take_inventory(LayoutRequest(settings), no_runtimes ? AskRuntimes::none : AskRuntimes::all);
        std::vector<int> shown(inventory.layout.devices.size());
        std::iota(shown.begin(), shown.end(), 0);
        shown = mine ? visible_accelerators(inventory.layout) : shown;
        if (matrix) {
            print_matrix(inventory.layout, shown, json);
        } else if (json) {
            Json list = Json::array();
            for (const int index : shown) {
                list.push_back(describe_device(inventory, index));
            }
            print_json(list);
        } else {
            print_list(inventory, shown);
        }
        if (!mine) {
            print_notes(inventory);
        }
        return 0;
    }

    bool matrix = false;
    bool mine = false;
    bool no_runtimes = false;
    bool json = false;
};

const bool has_devices = register_command<Devices>({
    .order = 40,
    .name = "devices",
    .summary = "List a node's GPUs, coprocessors and NICs, and what each runtime sees",
    .details = "The node is this one, unless --node-layout names another.",
    .example = "topomgr devices --node-layout xk7",
});
} // namespace
} // namespace topomgr::cli
