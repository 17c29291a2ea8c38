#include "topomgr/detail/fail.hpp"
#include "topomgr/node_options.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
    static void to_json(json& out, const std::optional<Value>& value) { out = value ? json(*value) : json(); }
    static void from_json(const json& in, std::optional<Value>& value) {
        value = in.is_null() ? std::nullopt : std::optional(in.get<Value>());
    }
};

namespace topomgr {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PciAddress, domain, bus, device, function)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceLink, to, peer, package, medium, bandwidth, lanes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bridge, name, parent, bandwidth)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, id, name, kind, vendor, product, model, uuid, pci, os_names, card,
                                   partition, numa, dies, cpus, bridge, bandwidth, links, carries_traffic,
                                   selector, visible_as, hidden_by)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Die, package, numa)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Core, die, cpus, efficiency)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DieLink, a, b, bandwidth)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NodeLayout, name, packages, numa_nodes, dies, cores, die_links,
                                   link_medium, nic_die, nic_bandwidth, nic_hops_assumed, assumptions,
                                   devices, bridges)

namespace {
constexpr const char* format_key = "topomgr_node_layout";
constexpr int format_version = 1;

bool indices_hold(const NodeLayout& layout) {
    const auto is_die = [&](int die) { return die >= 0 && die < std::ssize(layout.dies); };
    const auto is_below = [](std::optional<int> index, std::ptrdiff_t end) {
        return !index || (*index >= 0 && *index < end);
    };
    bool valid = !layout.cores.empty() && is_die(layout.nic_die.value_or(0));
    for (const Core& core : layout.cores) {
        valid = valid && is_die(core.die) && !core.cpus.empty();
    }
    for (const DieLink& link : layout.die_links) {
        valid = valid && is_die(link.a) && is_die(link.b);
    }
    for (int bridge = 0; bridge < std::ssize(layout.bridges); ++bridge) {
        valid = valid && is_below(layout.bridges[bridge].parent, bridge);
    }
    for (const Device& device : layout.devices) {
        valid = valid && is_below(device.bridge, std::ssize(layout.bridges)) &&
                std::all_of(device.dies.begin(), device.dies.end(), is_die);
    }
    return valid;
}
} // namespace

std::string serialize(const NodeLayout& layout) {
    nlohmann::json document = layout;
    document[format_key] = format_version;
    return document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

NodeLayout deserialize_node_layout(std::string_view text) {
    try {
        const auto document = nlohmann::json::parse(text);
        if (const int version = document.at(format_key); version != format_version) {
            fail("a serialized node layout is of version {}, but this library reads {}", version,
                 format_version);
        }
        auto layout = document.get<NodeLayout>();
        if (!indices_hold(layout)) {
            fail("a serialized node layout refers to a die, core or bridge that it lacks");
        }
        return layout;
    } catch (const nlohmann::json::exception& error) {
        fail("a serialized node layout is damaged: {}", error.what());
    }
}
} // namespace topomgr
