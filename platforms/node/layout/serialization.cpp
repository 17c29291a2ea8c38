#include "platforms/node/layout/layout_check.hpp"
#include "platforms/node/layout/limits.hpp"
#include "platforms/node/layout/presets.hpp"
#include "platforms/node/layout/sketch.hpp"
#include "topomgr/node_options.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/json.hpp"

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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Core, die, cpus, efficiency, cache)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DieLink, a, b, bandwidth)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NodeLayout, name, packages, numa_nodes, dies, cores, die_links,
                                   link_medium, nic_die, nic_bandwidth, nic_hops_assumed, assumptions,
                                   devices, bridges)

namespace {
constexpr const char* format_key = "topomgr_node_layout";
constexpr int layout_version = 2;

/// Before any conversion, which would wrap or truncate a number that does not fit.
void require_plain_numbers(const Json& value, std::string_view key, int depth) {
    constexpr int deepest = 8;
    const bool fits = !value.is_number() || key.ends_with("bandwidth") ||
                      (value.is_number_unsigned() &&
                       value.get<std::uint64_t>() <= (key == "domain" ? UINT32_MAX : INT32_MAX));
    if (!fits || depth > deepest) {
        fail("it has a number or a nesting that no layout has");
    }
    for (auto part = value.begin(); value.is_structured() && part != value.end(); ++part) {
        require_plain_numbers(*part, value.is_object() ? std::string_view(part.key()) : "", depth + 1);
    }
}

NodeLayout parse_layout(std::string_view text) try {
    within_limit(std::ssize(text), limits::layout_bytes, "bytes");
    within_limit(
        std::count_if(text.begin(), text.end(), [](char c) { return c == '[' || c == '{' || c == ':'; }),
        limits::layout_parts, "lists and keys");
    auto document = Json::parse(text);
    if (document.contains("sketch")) {
        return read_sketch({document, ""});
    }
    if (const auto named = document.is_string() ? cray_preset(document.get<std::string>()) : std::nullopt) {
        return *named;
    }
    const double version = document.at(format_key);
    if (version != 1 && version != layout_version) {
        fail("it is of version {}, but this library reads versions 1 and {}", version, layout_version);
    }
    if (version == 1) {
        for (Json& core : document.at("cores")) {
            core["cache"] = 0U;
        }
    }
    require_plain_numbers(document, "", 0);
    return document.get<NodeLayout>();
} catch (const Json::exception& error) {
    fail("it is damaged: {}", error.what());
}
} // namespace

std::string serialize(const NodeLayout& layout) {
    Json document = layout;
    document[format_key] = layout_version;
    return document.dump(-1, ' ', false, Json::error_handler_t::replace);
}

NodeLayout deserialize_node_layout(std::string_view text) {
    return in_context("a serialized node layout", [&] {
        NodeLayout layout = parse_layout(text);
        check_layout(layout);
        return layout;
    });
}
} // namespace topomgr
