#include "topomgr/job.hpp"

#include "platforms/discovery/machine_options.hpp"
#include "platforms/node/binding/node_options.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/models/model_reader.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/placements/placement_hosts.hpp"
#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

namespace topomgr {
namespace {
/// The hosts of the placement, where the nodes that were found are only a default that could not hold it.
std::vector<std::string> hosts_from_placement(const JobOptions& options, const MachineSources& sources) {
    const bool one_slot_each = sources.is_whole_machine && options.ppn.empty();
    if (options.mapping.empty() || !(sources.is_this_machine || one_slot_each)) {
        return {};
    }
    std::vector<std::string> hosts = read_placement_hosts(options.mapping);
    const bool repeats = std::set<std::string>(hosts.begin(), hosts.end()).size() < hosts.size();
    return sources.is_this_machine || repeats ? hosts : std::vector<std::string>{};
}
} // namespace

std::span<const Option<JobOptions>> job_option_table() {
    static const auto table = [] {
        std::vector<Option<JobOptions>> options;
        const auto adopt = [&](const auto& part) {
            for (const auto& option : part) {
                options.push_back({option.name, option.value_name, option.help, option.field});
            }
        };
        adopt(machine_option_table());
        adopt(node_option_table());
        options.push_back(
            {"mapping", "FILE", "A placement (default: the launcher's order)", &JobOptions::mapping});
        options.push_back({"model", "SETTINGS",
                           "Parameters of the time model: a file, or overhead=1.2us,bandwidth.X=3GB/s",
                           &JobOptions::model});
        return options;
    }();
    return table;
}

std::string variable_name(std::string_view option_name) {
    std::string name = "TOPOMGR_";
    for (const unsigned char c : option_name) {
        name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
    }
    return name;
}

JobOptions JobOptions::from_environment() {
    JobOptions options;
    for (const auto& option : job_option_table()) {
        if (const char* value = std::getenv(variable_name(option.name).c_str())) {
            options.*option.field = value;
        }
    }
    return options;
}

void JobOptions::set(std::string_view name, std::string value) {
    const auto table = job_option_table();
    const auto option = std::find_if(table.begin(), table.end(), [&](const auto& candidate) {
        return variable_name(candidate.name) == variable_name(name);
    });
    if (option == table.end()) {
        fail("there is no job option {}", quoted(name));
    }
    if (option->name == "hosts" || option->name == "allocation") {
        hosts.clear();
        allocation.clear();
    }
    this->*option->field = std::move(value);
}

Allocation make_allocation(const JobOptions& options, MachineSources& sources) {
    JobOptions completed = options;
    Allocation nodes = allocate_nodes(options, sources);
    if (const auto hosts = hosts_from_placement(options, sources); !hosts.empty()) {
        if (sources.is_whole_machine) {
            // The machine may have come through a pipe, which can be read only once.
            nodes = allocate_hosts(nodes.shared_network(), mention_all(hosts, options.mapping), options);
            sources.is_whole_machine = false;
        } else {
            completed.hosts = fold_hostlist(hosts);
            nodes = in_context(options.mapping, [&] { return allocate_nodes(completed, sources); });
        }
        sources.hosts = options.mapping;
    }
    if (sources.is_this_machine && options.node_layout.empty()) {
        completed.node_layout = "local";
    }
    nodes = with_node_layouts(nodes, completed);
    return options.mapping.empty()
               ? nodes
               : with_devices_near_cores(with_placement_cores(options.mapping, nodes), nodes, completed);
}

Allocation make_allocation(const JobOptions& options) {
    MachineSources sources;
    return make_allocation(options, sources);
}

TopoManager make_topo_manager(const JobOptions& options) {
    const Allocation allocation = make_allocation(options);
    return options.mapping.empty() ? TopoManager(allocation)
                                   : TopoManager(allocation, read_placement(options.mapping, allocation));
}

TimeModel make_time_model(const JobOptions& options, const Network& network) {
    TimeModel model(network);
    std::error_code not_a_file;
    if (std::filesystem::is_regular_file(options.machine, not_a_file)) {
        model = read_model(options.machine, model, false);
    }
    return in_context("--model", [&] {
        const bool only_a_file = std::filesystem::exists(options.model, not_a_file);
        const std::string first =
            only_a_file ? options.model : options.model.substr(0, options.model.find(','));
        std::string_view settings = options.model;
        if (only_a_file || (!first.empty() && first.find('=') == std::string::npos)) {
            model = read_model(first, model);
            settings.remove_prefix(first.size());
        }
        model = model.with_settings(settings);
        model.require_classes_exist(network);
        return model;
    });
}
} // namespace topomgr
