#include "platforms/networks/fabric/rails.hpp"

#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/support/checked.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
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

void leave_out_storage_rails(Wiring& wiring) {
    const auto has_several = [](const Wiring::Host& host) { return host.adapters.size() > 1; };
    if (std::ranges::none_of(wiring.hosts, has_several)) {
        return;
    }
    std::vector<std::set<const Wiring::Host*>> hosts_on(wiring.switches.size());
    for (const Wiring::Host& host : wiring.hosts) {
        for (const Wiring::Adapter& adapter : host.adapters) {
            hosts_on[adapter.at_switch].insert(&host);
        }
    }
    // A leaf is suspect if each of its hosts also has an adapter on a smaller leaf that is faster, or on a
    // much smaller one that is as fast: rails for the job's traffic are alike.
    std::vector<int> shared_hosts(wiring.switches.size());
    for (std::size_t leaf = 0; leaf < hosts_on.size(); ++leaf) {
        shared_hosts[leaf] = static_cast<int>(
            std::ranges::count_if(hosts_on[leaf], [&](const auto* host) { return has_several(*host); }));
    }
    const auto is_outdone = [&](const Wiring::Host& host, const Wiring::Adapter& adapter) {
        return std::ranges::any_of(host.adapters, [&](const Wiring::Adapter& other) {
            return other.speed.bandwidth >= adapter.speed.bandwidth && hosts_on[other.at_switch].size() > 1 &&
                   (other.speed.bandwidth > adapter.speed.bandwidth
                        ? shared_hosts[other.at_switch] < shared_hosts[adapter.at_switch]
                        : 3 * hosts_on[other.at_switch].size() <= 2U * shared_hosts[adapter.at_switch]);
        });
    };
    std::vector<bool> is_suspect(wiring.switches.size());
    for (int leaf = 0; leaf < std::ssize(hosts_on); ++leaf) {
        is_suspect[leaf] =
            shared_hosts[leaf] > 1 && std::ranges::all_of(hosts_on[leaf], [&](const Wiring::Host* host) {
                return !has_several(*host) ||
                       is_outdone(*host,
                                  *std::ranges::find(host->adapters, leaf, &Wiring::Adapter::at_switch));
            });
    }
    // It goes only if its hosts still reach each other without it.
    boost::disjoint_sets_with_storage<> joined(wiring.switches.size());
    for (const Wiring::Cable& cable : wiring.cables) {
        joined.union_set(cable.from, cable.to);
    }
    std::vector<std::string> names;
    for (int leaf = 0; leaf < std::ssize(hosts_on); ++leaf) {
        std::set<std::size_t> islands;
        for (const Wiring::Host* host : is_suspect[leaf] ? hosts_on[leaf] : std::set<const Wiring::Host*>()) {
            const auto other = std::ranges::find_if(
                host->adapters, [&](const auto& adapter) { return !is_suspect[adapter.at_switch]; });
            if (other != host->adapters.end()) {
                islands.insert(joined.find_set(other->at_switch));
            }
        }
        if ((is_suspect[leaf] = islands.size() == 1)) {
            names.push_back(wiring.switches[leaf].name);
        }
    }
    for (Wiring::Host& host : wiring.hosts) {
        const auto goes = [&](const Wiring::Adapter& adapter) { return bool(is_suspect[adapter.at_switch]); };
        if (!std::ranges::all_of(host.adapters, goes)) {
            std::erase_if(host.adapters, goes);
        }
    }
    if (!names.empty()) {
        wiring.assumptions.push_back(
            fmt::format("{} {} storage or management and not the job's traffic (--rails)",
                        quoted(names.front()), names.size() > 1 ? "and leaves like it carry" : "carries"));
    }
}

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
