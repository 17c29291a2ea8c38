#include "platforms/descriptions/saved/machine_file.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/support/json.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

namespace topomgr {
namespace {

std::string compact(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Writes an object with a line for each key and for each item of a list, so that two files can be compared.
class Writer {
public:
    explicit Writer(int version)
        : text_(fmt::format("{{\n  \"format\": \"{}\",\n  \"version\": {}", machine_format_name, version)) {}

    void field(const char* key, const Json& value) {
        text_ += fmt::format(",\n  \"{}\": {}", key, compact(value));
    }

    /// Over several lines, for what people edit.
    void object(const char* key, const Json& value) {
        text_ += fmt::format(",\n  \"{}\": {}", key, fmt::join(split(value.dump(2), '\n'), "\n  "));
    }

    template <class Item, class Describe>
    void list(const char* key, const std::vector<Item>& items, Describe describe) {
        for (const Item& item : items) {
            text_ += &item == items.data() ? fmt::format(",\n  \"{}\": [\n    ", key) : ",\n    ";
            text_ += compact(describe(item));
        }
        text_ += items.empty() ? "" : "\n  ]";
    }

    [[nodiscard]] std::string finish() const { return text_ + "\n}\n"; }

private:
    std::string text_;
};

template <class T>
void set_unless(Json& object, const char* key, const T& value, const std::type_identity_t<T>& usual) {
    if (value != usual) {
        object[key] = value;
    }
}

template <class Description>
void write_remarks(const Description& description, Writer& out) {
    out.list("assumptions", description.assumptions, [](const std::string& text) { return Json(text); });
    out.list("facts", description.facts, [](const Fact& fact) {
        return Json{{"name", fact.name},
                    {"value", std::visit([](const auto& v) { return Json(v); }, fact.value)}};
    });
}

template <class Host>
Json describe_host(const Host& host) {
    Json object{{"name", host.name}};
    set_unless(object, "location", host.location, "");
    if (!host.coordinates.empty()) {
        object["coordinates"] = host.coordinates;
    }
    set_unless(object, "compute", host.compute, true);
    return object;
}

void write_network(const FlatNetwork& /*network*/, Writer& /*out*/) {}

void write_network(const NodeListing& listing, Writer& out) {
    out.field("spec", listing.spec);
    write_remarks(listing, out);
    out.list("hosts", listing.nodes, [](const SiteNode& node) {
        Json object = describe_host(node);
        set_unless(object, "port", node.port, 0);
        set_unless(object, "nid", node.nid.value_or(-1), -1);
        return object;
    });
}

Json describe_speed(const Wiring::Speed& speed) {
    const Wiring::Speed usual;
    Json object = Json::object();
    set_unless(object, "bandwidth", speed.bandwidth / gigabytes_per_second,
               usual.bandwidth / gigabytes_per_second);
    set_unless(object, "latency", speed.latency / nanoseconds, usual.latency / nanoseconds);
    set_unless(object, "medium", speed.medium, usual.medium);
    return object;
}

void write_network(const Wiring& wiring, Writer& out) {
    out.field("kind", wiring.kind);
    out.field("counts_host_links", wiring.counts_host_links);
    out.field("spreads_traffic", wiring.spreads_traffic);
    write_remarks(wiring, out);
    out.list("axes", wiring.axes, [](const Axis& axis) {
        return Json{{"name", axis.name}, {"extent", axis.extent}, {"wraps", axis.wraps}};
    });
    out.list("switches", wiring.switches, [](const Wiring::Switch& each) {
        Json object{{"name", each.name}};
        set_unless(object, "level", each.level, -1);
        set_unless(object, "assumed", each.assumed, false);
        set_unless(object, "guid", fmt::format("{:016x}", each.guid), std::string(16, '0'));
        set_unless(object, "forwarding", fmt::format("{:02x}", fmt::join(each.forwarding, "")), "");
        return object;
    });
    out.list("cables", wiring.cables, [&](const Wiring::Cable& cable) {
        Json object = describe_speed(cable.speed);
        object["from"] = wiring.switches[cable.from].name;
        object["to"] = wiring.switches[cable.to].name;
        set_unless(object, "from_port", cable.from_port, 0);
        set_unless(object, "to_port", cable.to_port, 0);
        return object;
    });
    out.list("hosts", wiring.hosts, [&](const Wiring::Host& host) {
        Json object = describe_host(host);
        for (const Wiring::Adapter& adapter : host.adapters) {
            Json end = describe_speed(adapter.speed);
            end["switch"] = wiring.switches[adapter.at_switch].name;
            set_unless(end, "name", adapter.name, "");
            set_unless(end, "port", adapter.port, 0);
            set_unless(end, "switch_port", adapter.switch_port, 0);
            set_unless(end, "address", adapter.address, 0);
            object["adapters"].push_back(std::move(end));
        }
        return object;
    });
}

Json describe_job(const std::vector<std::string>& slots) {
    std::vector<std::string> hosts = slots;
    hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
    const std::size_t ppn = slots.size() / hosts.size();
    bool in_equal_runs = slots.size() == ppn * hosts.size();
    for (std::size_t slot = 0; in_equal_runs && slot < slots.size(); ++slot) {
        in_equal_runs = slots[slot] == hosts[slot / ppn];
    }
    return {{"hosts", fold_hostlist(in_equal_runs ? hosts : slots)}, {"ppn", in_equal_runs ? ppn : 1}};
}
} // namespace

std::string format_machine_file(const NetworkPlan& network, const std::vector<std::string>& job_hosts,
                                const std::string& saved_model, const SavedNodes& saved_nodes) {
    const bool has_nodes = !saved_nodes.layouts.empty() || !saved_nodes.options.empty();
    Writer out(has_nodes || !saved_model.empty() ? 2 : 1);
    if (!job_hosts.empty()) {
        out.field("job", describe_job(job_hosts));
    }
    std::visit([&](const auto& plan) { write_network(plan, out); }, network);
    if (!saved_model.empty()) {
        out.object("model", Json::parse(saved_model));
    }
    if (has_nodes) {
        Json nodes{{"options", saved_nodes.options}, {"layouts", Json::array()}};
        for (const SavedNodes::Layout& layout : saved_nodes.layouts) {
            set_unless(nodes["layouts"].emplace_back(Json{{"layout", Json::parse(layout.text)}}), "hosts",
                       layout.hosts, "");
        }
        out.field("nodes", nodes);
    }
    return out.finish();
}
} // namespace topomgr
