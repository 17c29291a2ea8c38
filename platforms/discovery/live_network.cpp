#include "platforms/discovery/live_network.hpp"

#include "platforms/descriptions/saved/machine_file.hpp"
#include "platforms/discovery/registry.hpp"
#include "platforms/discovery/site_network.hpp"

namespace topomgr {
std::string describe_live_network(const MachineOptions& options, std::span<const std::string> hosts,
                                  std::span<const std::string> addresses) {
    if (!options.machine.empty()) {
        return {};
    }
    std::vector<std::string> passed_over;
    const auto site = discover_network(hosts, addresses, options.topology, passed_over);
    return format_machine_file(site ? site->plan : MachinePlan{});
}

std::shared_ptr<const Network> make_live_network(const MachineOptions& options,
                                                 std::span<const std::string> hosts,
                                                 std::string_view description) {
    if (description.empty()) {
        return make_network(options, hosts);
    }
    MachinePlan plan = read_machine_file(TextFile("the discovered network", description));
    refine_plan(plan, options);
    return build_network(std::move(plan), hosts);
}
} // namespace topomgr
