#include "platforms/live_network.hpp"

#include "platforms/discovery/site_network.hpp"
#include "platforms/registry.hpp"
#include "platforms/saved/machine_file.hpp"

#include <cstdio>
#include <sys/mman.h>

namespace topomgr {
namespace {
/// The reader takes a file, so this gives it one that exists only in memory.
MachinePlan read_description(std::string_view text) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
        fdopen(memfd_create("network", MFD_CLOEXEC), "w"), std::fclose);
    if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
        std::fflush(file.get()) != 0) {
        throw Error("no memory to hold the discovered network");
    }
    return read_machine_file(TextFile(fmt::format("/proc/self/fd/{}", fileno(file.get()))));
}
} // namespace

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
    MachinePlan plan = read_description(description);
    refine_plan(plan, options);
    return build_network(std::move(plan), options.coordinates, hosts);
}
} // namespace topomgr
