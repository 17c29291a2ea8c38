#include "platforms/descriptions/cray/presets.hpp"

#include "platforms/descriptions/cray/aries.hpp"
#include "platforms/descriptions/cray/slingshot.hpp"
#include "platforms/networks/base/spec_names.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/spec.hpp"

#include <set>

namespace topomgr {
namespace {
std::vector<PlacedHost> named_by_place(std::span<const std::string> hosts) {
    if (hosts.empty()) {
        fail("this machine is made of the job's nodes, so name them with --hosts or --allocation");
    }
    std::vector<PlacedHost> placed;
    std::set<std::string> seen;
    for (const std::string& host : hosts) {
        const auto nid = parse_nid(host);
        if (const auto [name, is_new] = seen.insert(nid ? nid_host_name(*nid) : host); is_new) {
            placed.push_back({*name, host});
        }
    }
    return placed;
}

NodeListing list_aries_preset(Spec& spec, std::span<const std::string> hosts) {
    constexpr int most = 1024;
    const int groups = static_cast<int>(spec.count("groups", 0, most));
    const int columns = static_cast<int>(spec.count("columns", 0, most));
    spec.require_all_read();
    if (columns % 2 == 1) {
        fail("a group is two cabinets side by side, so columns must be even; found {}", columns);
    }
    std::vector<std::string> all(std::size_t(groups) * aries::nodes_per_group);
    for (int nid = 0; nid < std::ssize(all); ++nid) {
        all[nid] = nid_host_name(nid);
    }
    return aries::list_hosts(named_by_place(groups > 0 ? all : hosts), columns);
}
} // namespace

std::optional<NodeListing> list_cray_preset(std::string_view text, std::span<const std::string> hosts) {
    Spec spec(text);
    if (lower_case(spec.shape()) == "aries") {
        return list_aries_preset(spec, hosts);
    }
    if (lower_case(spec.shape()) == "slingshot") {
        spec.require_all_read();
        return slingshot::list_hosts(named_by_place(hosts));
    }
    return std::nullopt;
}
} // namespace topomgr
