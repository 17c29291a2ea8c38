#include "platforms/networks/fabric/rails.hpp"

#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/support/checked.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

namespace topomgr {
namespace {
[[noreturn]] void refuse_unknown_rail(const Wiring& wiring, const std::string& rail) {
    constexpr std::size_t most_shown = 12;
    std::set<std::string> names;
    for (const Wiring::Host& host : wiring.hosts) {
        for (const Wiring::Adapter& adapter : host.adapters) {
            if (names.size() < most_shown) {
                names.insert(
                    quoted(adapter.name.empty() ? wiring.switches[adapter.at_switch].name : adapter.name));
            }
        }
    }
    fail("no adapter or leaf switch is named {}; there are {}{}", quoted(rail), fmt::join(names, ", "),
         names.size() == most_shown ? ", ..." : "");
}
} // namespace

void select_rails(Wiring& wiring, std::string_view rails) {
    const bool leaves_out = rails.starts_with('^');
    const std::string_view list = rails.substr(leaves_out ? 1 : 0);
    within_limit(hostlist_size(list), fabric_limits::switches, "rails");
    std::map<std::string, bool> is_used;
    for (const std::string& rail : expand_hostlist(list)) {
        is_used[rail] = false;
    }
    const auto is_named = [&](const Wiring::Adapter& adapter) {
        bool named = false;
        for (const std::string& name : {adapter.name, fmt::format("{}:{}", adapter.name, adapter.port),
                                        wiring.switches[adapter.at_switch].name}) {
            if (const auto found = is_used.find(name); found != is_used.end()) {
                named = found->second = true;
            }
        }
        return named;
    };
    std::vector<Wiring::Host> kept = wiring.hosts;
    for (Wiring::Host& host : kept) {
        std::erase_if(host.adapters, [&](const auto& adapter) { return is_named(adapter) == leaves_out; });
    }
    for (const auto& [rail, used] : is_used) {
        if (!used) {
            refuse_unknown_rail(wiring, rail);
        }
    }
    const auto dropped = std::erase_if(kept, [](const auto& host) { return host.adapters.empty(); });
    if (kept.empty()) {
        fail("no host has an adapter on {}", quoted(rails));
    }
    wiring.hosts = std::move(kept);
    wiring.facts.push_back({"rails", std::string(rails)});
    wiring.facts.push_back({"hosts_off_the_rails", static_cast<std::int64_t>(dropped)});
}
} // namespace topomgr
