#include "platforms/descriptions/presets/presets.hpp"
#include "platforms/descriptions/saved/json_value.hpp"
#include "platforms/descriptions/saved/machine_file.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/hexadecimal.hpp"
#include "topomgr/support/json.hpp"
#include "topomgr/support/limits.hpp"

#include <algorithm>
#include <map>

namespace topomgr {
namespace {
constexpr int highest_port = Wiring::no_port - 1;

std::vector<int> read_coordinates(const JsonValue& host) {
    std::vector<int> coordinates;
    host.each("coordinates",
              [&](const JsonValue& at) { coordinates.push_back(int(at.whole(0, limits::nodes))); });
    return coordinates;
}

std::string read_host_name(const JsonValue& value) {
    std::string name = value.text();
    if (!is_host_name(name)) {
        value.fail("{} is not a host name", quoted(name));
    }
    return name;
}

template <class Description>
void read_remarks(const JsonValue& root, Description& description) {
    root.each("assumptions",
              [&](const JsonValue& each) { description.assumptions.push_back(each.sentence()); });
    root.each("facts", [&](const JsonValue& each) {
        Fact& fact = description.facts.emplace_back(Fact{each["name"].name(), {}});
        if (const JsonValue value = each["value"]; value.is_text()) {
            fact.value = value.sentence();
        } else {
            fact.value = value.whole(0, limits::file_bytes);
        }
    });
}

/// Each entry's hosts fill one group of a dragonfly after the other. Within a group they follow the pattern
/// of `routers` again and again, each time on the next ones.
void read_groups(const JsonValue& root, std::vector<SiteNode>& nodes) {
    int group = -1;
    root.each("groups", [&](const JsonValue& each) {
        each.allow({"hosts", "size", "routers"});
        within_limit(std::ssize(nodes) + each["hosts"].host_count(), limits::nodes, "hosts");
        const std::int64_t size = each["size"].whole(1, limits::nodes);
        std::vector<int> pattern;
        each.each("routers",
                  [&](const JsonValue& router) { pattern.push_back(int(router.whole(0, UINT8_MAX))); });
        if (pattern.empty()) {
            each.fail("\"routers\" must list the router of each of a group's first hosts");
        }
        const std::int64_t period = std::ranges::max(pattern) + 1;
        std::map<int, int> hosts_on;
        std::int64_t index = 0;
        for (std::string& name : expand_hostlist(each["hosts"].text())) {
            if (index %= size; index == 0) {
                ++group;
                hosts_on.clear();
            }
            const int router =
                within_limit(index / std::ssize(pattern) * period + pattern[index % std::ssize(pattern)],
                             limits::nodes, "routers");
            nodes.push_back({std::move(name), "", {group, 0, router}, hosts_on[router]++});
            ++index;
        }
    });
}

/// A model's own parameters, and for the rest of software's those of a preset.
std::string with_software_of(const std::string& preset, Json model) {
    const Json borrowed = Json::parse(preset_file(preset)).at("model").at("parameters");
    for (const auto& [name, entry] : borrowed.items()) {
        if (!name.starts_with("bandwidth.") && !name.starts_with("latency.") &&
            name != "injection_bandwidth") {
            model.at("parameters")
                .emplace(
                    name,
                    Json{{"value", entry.at("value")}, {"origin", "assumed"}, {"source", "as on " + preset}});
        }
    }
    return model.dump();
}

NodeListing read_listing(const JsonValue& root) {
    root.allow({"format", "version", "preset", "spec", "hosts", "groups", "assumptions", "facts", "job",
                "model", "software", "nodes"});
    NodeListing listing{root["spec"].text(), {}, {}, {}};
    read_remarks(root, listing);
    root.each("hosts", [&](const JsonValue& each) {
        each.allow({"name", "location", "coordinates", "port", "compute", "nid"});
        SiteNode& node =
            listing.nodes.emplace_back(SiteNode{read_host_name(each["name"]), "", read_coordinates(each)});
        if (each.has("nid")) {
            node.nid = int(each["nid"].whole(0, INT32_MAX));
        }
        each.read("location", node.location);
        each.read("port", node.port, limits::nodes);
        each.read("compute", node.compute);
    });
    read_groups(root, listing.nodes);
    return listing;
}

class WiringReader {
public:
    Wiring wiring;

    explicit WiringReader(const JsonValue& root) {
        root.allow({"format", "version", "kind", "axes", "counts_host_links", "spreads_traffic", "switches",
                    "cables", "hosts", "assumptions", "facts", "job", "model", "nodes"});
        wiring.kind = "fabric";
        root.read("kind", wiring.kind);
        root.read("counts_host_links", wiring.counts_host_links);
        root.read("spreads_traffic", wiring.spreads_traffic);
        read_remarks(root, wiring);
        root.each("axes", [&](const JsonValue& each) { read_axis(each); });
        require_fitting_kind();
        root.each("hosts", [&](const JsonValue& each) { count_adapters(each); });
        root.each("switches", [&](const JsonValue& each) { read_switch(each); });
        root.each("cables", [&](const JsonValue& each) { read_cable(each); });
        root.each("hosts", [&](const JsonValue& each) { read_hosts(each); });
    }

private:
    static std::uint64_t hex_number(const JsonValue& at, std::string_view digits) {
        const auto number = to_hexadecimal<std::uint64_t>(digits);
        if (!number) {
            at.fail("expected hexadecimal digits, found {}", quoted(digits));
        }
        return *number;
    }

    static Wiring::Speed read_speed(const JsonValue& each) {
        Wiring::Speed speed;
        each.read("bandwidth", speed.bandwidth, gigabytes_per_second);
        each.read("latency", speed.latency, nanoseconds);
        each.read("medium", speed.medium);
        if (speed.bandwidth < 1) {
            each.fail("the bandwidth must be above 0, and at least a byte per second");
        }
        return speed;
    }

    [[nodiscard]] int switch_at(const JsonValue& name) const {
        const auto found = switch_named_.find(name.text());
        if (found == switch_named_.end()) {
            name.fail("there is no switch {}", quoted(name.text()));
        }
        return found->second;
    }

    void read_axis(const JsonValue& each) {
        each.allow({"name", "extent", "wraps"});
        Axis& axis =
            wiring.axes.emplace_back(Axis{each["name"].name(), int(each["extent"].whole(1, limits::nodes))});
        each.read("wraps", axis.wraps);
        within_limit(std::ssize(wiring.axes), limits::axes, "axes");
    }

    /// Other code takes these kinds at their word.
    void require_fitting_kind() const {
        for (const char* regular : {"torus", "mesh", "gemini", "fattree", "tree", "switch"}) {
            if (wiring.kind == regular) {
                fail("kind: a {} is described by a \"spec\"; give these switches another kind", regular);
            }
        }
        if (wiring.kind == "dragonfly" && wiring.axes.size() != 3) {
            fail("kind: a dragonfly has three \"axes\": group, chassis and router");
        }
    }

    /// Checks the limit before any list is expanded.
    void count_adapters(const JsonValue& hosts) {
        std::int64_t each_has = hosts.has("switch") ? 1 : 0;
        hosts.each("adapters", [&](const JsonValue&) { ++each_has; });
        within_limit(each_has, fabric_limits::adapters_per_host, "adapters on one host");
        adapters_ =
            within_limit(adapters_ + hosts["name"].host_count() * each_has, fabric_limits::adapters, "hosts");
    }

    void read_switch(const JsonValue& each) {
        Wiring::Switch& added = wiring.switches.emplace_back();
        added.name = (each.is_text() ? each : each["name"]).name();
        if (!switch_named_.emplace(added.name, int(switch_named_.size())).second) {
            each.fail("two switches are named {}", quoted(added.name));
        }
        if (each.is_text()) {
            return;
        }
        each.allow({"name", "level", "assumed", "guid", "forwarding"});
        each.read("level", added.level, UINT8_MAX);
        each.read("assumed", added.assumed);
        added.guid = each.has("guid") ? hex_number(each, each["guid"].text()) : 0;
        const std::string table = each.has("forwarding") ? each["forwarding"].text() : "";
        if (table.size() % 2 == 1) {
            each.fail("\"forwarding\" has two hexadecimal digits for each address");
        }
        for (std::size_t at = 0; at < table.size(); at += 2) {
            added.forwarding.push_back(std::uint8_t(hex_number(each, std::string_view(table).substr(at, 2))));
        }
    }

    void read_cable(const JsonValue& each) {
        each.allow({"from", "to", "from_port", "to_port", "bandwidth", "latency", "medium"});
        Wiring::Cable cable{switch_at(each["from"]), switch_at(each["to"]), read_speed(each)};
        each.read("from_port", cable.from_port, highest_port);
        each.read("to_port", cable.to_port, highest_port);
        wiring.cables.push_back(std::move(cable));
    }

    void read_hosts(const JsonValue& each) {
        each.allow({"name", "location", "coordinates", "compute", "switch", "adapters"});
        Wiring::Host host{"", {}, "", read_coordinates(each)};
        each.read("location", host.location);
        each.read("compute", host.compute);
        if (each.has("switch")) {
            host.adapters.push_back({switch_at(each["switch"])});
        }
        each.each("adapters", [&](const JsonValue& end) {
            end.allow({"switch", "name", "port", "switch_port", "address", "bandwidth", "latency", "medium"});
            Wiring::Adapter adapter{switch_at(end["switch"]), read_speed(end)};
            end.read("name", adapter.name);
            end.read("port", adapter.port, highest_port);
            end.read("switch_port", adapter.switch_port, highest_port);
            end.read("address", adapter.address, UINT16_MAX);
            host.adapters.push_back(std::move(adapter));
        });
        if (host.adapters.empty() || host.coordinates.size() != wiring.axes.size()) {
            each.fail("a host needs a \"switch\" or \"adapters\", and a coordinate for each of the \"axes\"");
        }
        for (std::string& name : expand_hostlist(each["name"].text())) {
            wiring.hosts.emplace_back(host).name = std::move(name);
        }
    }

    std::unordered_map<std::string, int> switch_named_;
    std::int64_t adapters_ = 0;
};

std::vector<std::string> read_job(const JsonValue& job) {
    job.allow({"hosts", "ppn"});
    int ppn = 1;
    job.read("ppn", ppn, limits::nodes);
    const int count = within_limit(job["hosts"].host_count() * ppn, most_saved_slots, "slots");
    if (count == 0) {
        job.fail("the job has no slots");
    }
    std::vector<std::string> slots;
    slots.reserve(count);
    for (const std::string& host : expand_hostlist(job["hosts"].text())) {
        slots.insert(slots.end(), ppn, host);
    }
    return slots;
}

SavedNodes read_nodes(const JsonValue& nodes) {
    nodes.allow({"options", "layouts"});
    SavedNodes saved;
    std::int64_t hosts = 0;
    nodes.each("layouts", [&](const JsonValue& each) {
        each.allow({"hosts", "layout"});
        const bool has_hosts = each.has("hosts");
        hosts = within_limit(hosts + (has_hosts ? each["hosts"].host_count() : 0), limits::nodes, "hosts");
        saved.layouts.push_back({has_hosts ? each["hosts"].text() : "", each["layout"].dump()});
    });
    if (nodes.has("options")) {
        for (const std::string& name : nodes["options"].keys()) {
            saved.options[name] = nodes["options"][name.c_str()].sentence();
        }
    }
    return saved;
}

/// The parser would build every level before anything is checked.
void require_shallow(std::string_view json) {
    constexpr int deepest = 32;
    int depth = 0;
    bool in_text = false;
    for (std::size_t at = 0; at < json.size(); ++at) {
        const char c = json[at];
        at += in_text && c == '\\' ? 1 : 0;
        in_text ^= c == '"';
        depth += in_text ? 0 : int(c == '[' || c == '{') - int(depth > 0 && (c == ']' || c == '}'));
        if (depth > deepest) {
            fail("the JSON is nested more than {} deep", deepest);
        }
    }
}

MachinePlan read_plan(const JsonValue& root) {
    if (!root.has("format") || root["format"].text() != machine_format_name) {
        fail("a machine file in JSON has \"format\": \"{}\"", machine_format_name);
    }
    if (const auto version = root["version"].whole(1, INT32_MAX); version > machine_format_version) {
        fail("this is version {} of the format, and this topomgr reads up to version {}", version,
             machine_format_version);
    }
    MachinePlan plan;
    if (root.has("spec")) {
        plan.network = read_listing(root);
    } else if (root.has("switches") || root.has("hosts")) {
        plan.network = std::move(WiringReader(root).wiring);
    } else {
        root.allow({"format", "version", "spec", "switches", "job", "model", "nodes"});
    }
    if (root.has("job")) {
        plan.job_hosts = read_job(root["job"]);
    }
    if (root.has("model")) {
        plan.saved_model = root["model"].dump();
    }
    if (root.has("software")) {
        plan.saved_model = with_software_of(root["software"].text(), Json::parse(root["model"].dump()));
    }
    root.read("preset", plan.is_preset);
    if (root.has("nodes")) {
        plan.saved_nodes = read_nodes(root["nodes"]);
    }
    return plan;
}
} // namespace

bool is_machine_file(const TextFile& file) {
    const std::size_t first = file.text().find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && file.text()[first] == '{';
}

MachinePlan read_machine_file(const TextFile& file) {
    return in_context(file.name(), [&] {
        require_shallow(file.text());
        try {
            return read_plan({Json::parse(file.text()), ""});
        } catch (const Json::exception& error) {
            const std::string_view message = error.what();
            constexpr std::size_t longest = 200;
            fail("{}", message.substr(message.find("] ") + 2, longest));
        }
    });
}
} // namespace topomgr
