#include "platforms/saved/machine_file.hpp"

#include "platforms/host_index.hpp"
#include "topomgr/detail/checked.hpp"
#include "topomgr/io/hostlist.hpp"
#include "topomgr/limits.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <charconv>

namespace topomgr {
namespace {
using Json = nlohmann::json;
constexpr std::string_view format_name = "topomgr-machine";
constexpr int format_version = 1;
constexpr int highest_port = Wiring::no_port - 1;

/// A JSON value that blames errors on its path: "hosts[3].switch".
class Value {
public:
    Value(const Json& json, std::string path) : json_(&json), path_(std::move(path)) {}

    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
        topomgr::fail("{}{}{}", path_, path_.empty() ? "" : ": ",
                      fmt::format(format, std::forward<Args>(args)...));
    }
    /// Refuses misspelt keys.
    void allow(std::initializer_list<std::string_view> keys) const {
        expect(json_->is_object(), "an object");
        for (const auto& entry : json_->items()) {
            if (std::find(keys.begin(), keys.end(), entry.key()) == keys.end()) {
                fail("unknown key {}; the keys are {}", quoted(entry.key()), fmt::join(keys, ", "));
            }
        }
    }
    [[nodiscard]] bool has(const char* key) const { return json_->contains(key); }
    [[nodiscard]] bool is_text() const { return json_->is_string(); }
    [[nodiscard]] Value operator[](const char* key) const {
        if (!has(key)) {
            fail("the key \"{}\" is missing", key);
        }
        return {json_->at(key), path_ + (path_.empty() ? "" : ".") + key};
    }
    /// Calls visit() for each item of the list under `key`, if there is one.
    template <class Visit>
    void each(const char* key, Visit visit) const {
        if (has(key)) {
            const Value list = (*this)[key];
            list.expect(list.json_->is_array(), "a list");
            for (std::size_t index = 0; index < list.json_->size(); ++index) {
                visit(Value((*list.json_)[index], fmt::format("{}[{}]", list.path_, index)));
            }
        }
    }
    [[nodiscard]] std::string text() const {
        expect(is_text(), "text");
        return json_->get<std::string>();
    }
    [[nodiscard]] std::vector<std::string> host_list() const {
        const std::string list = text();
        return in_context(path_, [&] { return expand_hostlist(list); });
    }
    [[nodiscard]] std::int64_t whole(std::int64_t low, std::int64_t high) const {
        if (!json_->is_number_integer() || json_->get<double>() < double(low) ||
            json_->get<double>() > double(high)) {
            fail("expected a whole number from {} to {}", low, high);
        }
        return json_->get<std::int64_t>();
    }

    // Each of these leaves the value alone if the key is absent.
    void read(const char* key, std::string& value) const { value = has(key) ? (*this)[key].text() : value; }
    void read(const char* key, int& value, std::int64_t high) const {
        value = has(key) ? static_cast<int>((*this)[key].whole(0, high)) : value;
    }
    void read(const char* key, bool& value) const {
        if (has(key)) {
            (*this)[key].expect(json_->at(key).is_boolean(), "true or false");
            value = json_->at(key).get<bool>();
        }
    }
    void read(const char* key, double& value, double unit) const {
        if (has(key)) {
            const Json& number = json_->at(key);
            constexpr double largest = 1e12;
            (*this)[key].expect(number.is_number() && number >= 0 && number <= largest,
                                "a number from 0 to 1e12");
            value = number.get<double>() * unit;
        }
    }

private:
    void expect(bool holds, const char* what) const {
        if (!holds) {
            fail("expected {}", what);
        }
    }

    const Json* json_;
    std::string path_;
};

std::vector<int> read_coordinates(const Value& host) {
    std::vector<int> coordinates;
    host.each("coordinates",
              [&](const Value& at) { coordinates.push_back(int(at.whole(0, limits::nodes))); });
    return coordinates;
}

template <class Description>
void read_remarks(const Value& root, Description& description) {
    root.each("assumptions", [&](const Value& each) { description.assumptions.push_back(each.text()); });
    root.each("facts", [&](const Value& each) {
        Fact& fact = description.facts.emplace_back(Fact{each["name"].text(), {}});
        if (const Value value = each["value"]; value.is_text()) {
            fact.value = value.text();
        } else {
            fact.value = value.whole(0, limits::file_bytes);
        }
    });
}

NodeListing read_listing(const Value& root) {
    root.allow({"format", "version", "spec", "hosts", "assumptions", "facts", "job", "model"});
    NodeListing listing{root["spec"].text(), {}, {}, {}};
    read_remarks(root, listing);
    root.each("hosts", [&](const Value& each) {
        each.allow({"name", "location", "coordinates", "port", "compute"});
        SiteNode& node =
            listing.nodes.emplace_back(SiteNode{each["name"].text(), "", read_coordinates(each)});
        if (!is_host_name(node.name)) {
            each.fail("{} is not a host name", quoted(node.name));
        }
        each.read("location", node.location);
        each.read("port", node.port, UINT16_MAX);
        each.read("compute", node.compute);
    });
    return listing;
}

class WiringReader {
public:
    Wiring wiring;

    explicit WiringReader(const Value& root) {
        root.allow({"format", "version", "kind", "axes", "counts_host_links", "spreads_traffic", "switches",
                    "cables", "hosts", "assumptions", "facts", "job", "model"});
        wiring.kind = "fabric";
        root.read("kind", wiring.kind);
        root.read("counts_host_links", wiring.counts_host_links);
        root.read("spreads_traffic", wiring.spreads_traffic);
        read_remarks(root, wiring);
        root.each("axes", [&](const Value& each) {
            each.allow({"name", "extent", "wraps"});
            wiring.axes.push_back({each["name"].text(), int(each["extent"].whole(1, limits::nodes))});
            each.read("wraps", wiring.axes.back().wraps);
            within_limit(std::ssize(wiring.axes), limits::axes, "axes");
        });
        root.each("switches", [&](const Value& each) { read_switch(each); });
        root.each("cables", [&](const Value& each) { read_cable(each); });
        root.each("hosts", [&](const Value& each) { read_hosts(each); });
    }

private:
    static std::uint64_t hex_number(const Value& at, std::string_view digits) {
        std::uint64_t number = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, 16);
        if (error != std::errc{} || end != digits.data() + digits.size()) {
            at.fail("expected hexadecimal digits, found {}", quoted(digits));
        }
        return number;
    }

    static Wiring::Speed read_speed(const Value& each) {
        Wiring::Speed speed;
        each.read("bandwidth", speed.bandwidth, gigabytes_per_second);
        each.read("latency", speed.latency, nanoseconds);
        each.read("medium", speed.medium);
        if (speed.bandwidth == 0) {
            each.fail("the bandwidth must be above 0");
        }
        return speed;
    }

    [[nodiscard]] int switch_at(const Value& name) const {
        const auto found = switch_named_.find(name.text());
        if (found == switch_named_.end()) {
            name.fail("there is no switch {}", quoted(name.text()));
        }
        return found->second;
    }

    void read_switch(const Value& each) {
        Wiring::Switch& added = wiring.switches.emplace_back();
        added.name = (each.is_text() ? each : each["name"]).text();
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
        std::string table;
        each.read("forwarding", table);
        for (std::size_t at = 0; at < table.size(); at += 2) {
            added.forwarding.push_back(std::uint8_t(hex_number(each, std::string_view(table).substr(at, 2))));
        }
    }

    void read_cable(const Value& each) {
        each.allow({"from", "to", "from_port", "to_port", "bandwidth", "latency", "medium"});
        Wiring::Cable cable{switch_at(each["from"]), switch_at(each["to"]), read_speed(each)};
        each.read("from_port", cable.from_port, highest_port);
        each.read("to_port", cable.to_port, highest_port);
        wiring.cables.push_back(std::move(cable));
    }

    void read_hosts(const Value& each) {
        each.allow({"name", "location", "coordinates", "compute", "switch", "adapters"});
        Wiring::Host host{"", {}, "", read_coordinates(each)};
        each.read("location", host.location);
        each.read("compute", host.compute);
        if (each.has("switch")) {
            host.adapters.push_back({switch_at(each["switch"])});
        }
        each.each("adapters", [&](const Value& end) {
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
        std::vector<std::string> names = each["name"].host_list();
        adapters_ =
            within_limit(adapters_ + std::ssize(names) * std::ssize(host.adapters), limits::nodes, "hosts");
        for (std::string& name : names) {
            wiring.hosts.emplace_back(host).name = std::move(name);
        }
    }

    std::unordered_map<std::string, int> switch_named_;
    std::int64_t adapters_ = 0;
};

std::vector<std::string> read_job(const Value& job) {
    job.allow({"hosts", "ppn"});
    int ppn = 1;
    job.read("ppn", ppn, limits::nodes);
    const std::vector<std::string> hosts = job["hosts"].host_list();
    std::vector<std::string> slots;
    slots.reserve(within_limit(std::ssize(hosts) * ppn, limits::nodes, "slots"));
    for (const std::string& host : hosts) {
        slots.insert(slots.end(), ppn, host);
    }
    if (slots.empty()) {
        job.fail("the job has no slots");
    }
    return slots;
}

MachinePlan read_plan(const Value& root) {
    if (!root.has("format") || root["format"].text() != format_name) {
        fail("a machine file in JSON has \"format\": \"{}\"", format_name);
    }
    if (const auto version = root["version"].whole(1, INT32_MAX); version != format_version) {
        fail("this is version {} of the format, and this topomgr reads version {}", version, format_version);
    }
    MachinePlan plan;
    if (root.has("spec")) {
        plan.network = read_listing(root);
    } else if (root.has("switches") || root.has("hosts")) {
        plan.network = std::move(WiringReader(root).wiring);
    } else {
        root.allow({"format", "version", "spec", "switches", "job", "model"});
    }
    if (root.has("job")) {
        plan.job_hosts = read_job(root["job"]);
    }
    return plan;
}

std::string compact(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Writes an object with a line for each key and for each item of a list, so that two files can be compared.
class Writer {
public:
    void field(const char* key, const Json& value) {
        text_ += fmt::format(",\n  \"{}\": {}", key, compact(value));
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
    std::string text_ =
        fmt::format("{{\n  \"format\": \"{}\",\n  \"version\": {}", format_name, format_version);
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

bool is_machine_file(const TextFile& file) {
    const std::size_t first = file.text().find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && file.text()[first] == '{';
}

MachinePlan read_machine_file(const TextFile& file) {
    return in_context(file.name(), [&] {
        try {
            return read_plan({Json::parse(file.text()), ""});
        } catch (const Json::exception& error) {
            const std::string_view message = error.what();
            constexpr std::size_t longest = 200;
            fail("{}", message.substr(message.find("] ") + 2, longest));
        }
    });
}

std::string format_machine_file(const MachinePlan& plan) {
    Writer out;
    if (!plan.job_hosts.empty()) {
        out.field("job", describe_job(plan.job_hosts));
    }
    std::visit([&](const auto& network) { write_network(network, out); }, plan.network);
    return out.finish();
}
} // namespace topomgr
