#include "topomgr/job.hpp"

#include "topomgr/detail/fail.hpp"
#include "topomgr/io/placement_file.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace topomgr {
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

Allocation make_allocation(const JobOptions& options) {
    return with_node_layouts(allocate_nodes(options), options);
}

TopoManager make_topo_manager(const JobOptions& options) {
    const Allocation allocation = make_allocation(options);
    return options.mapping.empty() ? TopoManager(allocation)
                                   : TopoManager(allocation, read_placement(options.mapping, allocation));
}
} // namespace topomgr
