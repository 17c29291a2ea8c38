#include "platforms/descriptions/infiniband/subnet.hpp"

#include "topomgr/support/fail.hpp"
#include "topomgr/support/hexadecimal.hpp"
#include "topomgr/support/names.hpp"
#include "topomgr/support/words.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

namespace topomgr {
namespace {
/// Bytes per second of data on all lanes, after line coding; 0 if the rate is not known.
double bandwidth_of(int width, std::string_view rate) {
    constexpr std::array<std::pair<std::string_view, double>, 9> lane_gigabits{{{"SDR", 2},
                                                                                {"DDR", 4},
                                                                                {"QDR", 8},
                                                                                {"FDR10", 10},
                                                                                {"FDR", 14.0625 * 64 / 66},
                                                                                {"EDR", 25},
                                                                                {"HDR", 50},
                                                                                {"NDR", 100},
                                                                                {"XDR", 200}}};
    const auto found =
        std::ranges::find_if(lane_gigabits, [&](const auto& entry) { return same_word(entry.first, rate); });
    return found == lane_gigabits.end() ? 0 : width * found->second * gigabytes_per_second / 8;
}

Wiring::Speed speed_of(const Subnet::Port& port) {
    Wiring::Speed speed;
    if (const double bandwidth = bandwidth_of(port.width, port.rate); bandwidth > 0) {
        speed.bandwidth = bandwidth;
        speed.medium = fmt::format("{}x{}", port.width, port.rate);
    }
    return speed;
}

std::string_view first_word(std::string_view text) {
    return text.substr(0, text.find_first_of(" \t"));
}

/// The first word of a description, unless that is the firmware's text or a name that no one has set.
std::string_view host_name_in(std::string_view description) {
    constexpr std::array not_hosts{"localhost",  "localhost.localdomain",
                                   "ubuntu",     "debian",
                                   "mellanox",   "nvidia",
                                   "qlogic",     "intel",
                                   "voltaire",   "topspin",
                                   "infiniband", "hca-1",
                                   "hca-2"};
    const std::string_view word = first_word(description);
    const std::string rest = lower_case(description.substr(word.size()));
    const bool is_firmware = rest.ends_with(" technologies") || rest.ends_with("aggregation node") ||
                             (same_word(word.substr(0, 2), "MT") && rest.starts_with(" connectx"));
    const bool is_unset = std::find(not_hosts.begin(), not_hosts.end(), lower_case(word)) != not_hosts.end();
    return is_firmware || is_unset || !is_host_name(word) ? std::string_view() : word;
}

std::uint64_t guid_in(std::string_view id) {
    return to_hexadecimal<std::uint64_t>(id.find('-') == 1 ? id.substr(2) : id).value_or(0);
}

std::string_view description_of(const Subnet::Device& device) {
    const bool is_renamed =
        device.kind == Subnet::Kind::adapter && !host_name_in(device.description_at_peer).empty();
    return is_renamed || !device.declared ? device.description_at_peer : device.description;
}

/// Switches go by their descriptions, and those that share one by their GUIDs too.
std::vector<int> add_switches(const std::vector<Subnet::Device>& devices, Wiring& wiring) {
    std::unordered_map<std::string_view, int> uses;
    for (const Subnet::Device& device : devices) {
        if (device.kind == Subnet::Kind::network_switch) {
            ++uses[description_of(device)];
        }
    }
    std::unordered_set<std::string> taken;
    std::vector<int> switch_of(devices.size(), -1);
    for (std::size_t index = 0; index < devices.size(); ++index) {
        if (const Subnet::Device& device = devices[index]; device.kind == Subnet::Kind::network_switch) {
            switch_of[index] = static_cast<int>(wiring.switches.size());
            Wiring::Switch& added = wiring.switches.emplace_back();
            added.guid = guid_in(device.id);
            const std::string_view description = description_of(device);
            added.name = uses[description] == 1 && !description.empty()
                             ? std::string(description)
                             : std::string(trim(fmt::format("{} {}", description, device.id)));
            if (!taken.insert(added.name).second) {
                fail("two switches would be named {}", quoted(added.name));
            }
        }
    }
    return switch_of;
}

void add_hosts(const std::vector<Subnet::Device>& devices, const std::vector<int>& switch_of,
               Wiring& wiring) {
    std::vector<Wiring::Host> unnamed;
    std::unordered_map<std::string, std::size_t> host_named;
    host_named.reserve(devices.size());
    wiring.hosts.reserve(devices.size());
    std::int64_t declared = 0;
    std::int64_t declared_unnamed = 0;
    for (const Subnet::Device& device : devices) {
        if (device.kind != Subnet::Kind::adapter) {
            continue;
        }
        const std::string_view description = description_of(device);
        const std::string name(host_name_in(description));
        declared += device.declared ? 1 : 0;
        declared_unnamed += device.declared && name.empty() ? 1 : 0;
        const std::string rail(name.empty() ? "" : first_word(trim(description.substr(name.size()))));
        std::vector<Wiring::Adapter> adapters;
        for (const Subnet::Port& port : device.ports) {
            if (port.peer >= 0 && switch_of[port.peer] >= 0) {
                adapters.push_back(
                    {switch_of[port.peer], speed_of(port), rail, port.number, port.peer_port, port.lid});
            }
        }
        if (adapters.empty() || lower_case(description).ends_with("aggregation node")) {
            continue;
        }
        if (name.empty()) {
            unnamed.push_back({fmt::format("H-{:016x}", guid_in(device.id)), std::move(adapters)});
        } else if (const auto [at, is_new] = host_named.emplace(lower_case(name), wiring.hosts.size());
                   is_new) {
            wiring.hosts.push_back({name, std::move(adapters)});
        } else {
            std::ranges::move(adapters, std::back_inserter(wiring.hosts[at->second].adapters));
        }
    }
    wiring.facts = {{"adapters", declared},
                    {"adapters_without_host_name", declared_unnamed},
                    {"named_hosts", std::ssize(wiring.hosts)}};
    if (!unnamed.empty()) {
        wiring.assumptions.push_back(fmt::format(
            "{} adapters name no host, so {}; ibnetdiscover --node-name-map can name them", unnamed.size(),
            wiring.hosts.empty() ? "each is taken for a host and named by its GUID" : "they are left out"));
    }
    if (wiring.hosts.empty()) {
        wiring.hosts = std::move(unnamed);
    }
}

void sort_hosts(std::vector<Wiring::Host>& hosts) {
    std::vector<Wiring::Host*> order;
    for (Wiring::Host& host : hosts) {
        std::ranges::sort(host.adapters, [](const auto& a, const auto& b) {
            return a.name != b.name ? in_natural_order(a.name, b.name)
                                    : std::pair(a.port, a.address) < std::pair(b.port, b.address);
        });
        order.push_back(&host);
    }
    std::ranges::sort(order, [](const auto* a, const auto* b) { return in_natural_order(a->name, b->name); });
    std::vector<Wiring::Host> sorted;
    sorted.reserve(hosts.size());
    for (Wiring::Host* host : order) {
        sorted.push_back(std::move(*host));
    }
    hosts = std::move(sorted);
}
} // namespace

int Subnet::find(std::string_view id) {
    const auto [entry, is_new] = index_.try_emplace(id, static_cast<int>(devices_.size()));
    if (is_new) {
        devices_.push_back({id});
    }
    return entry->second;
}

Subnet::Port& Subnet::port(int device, int number) {
    std::vector<Port>& ports = devices_[device].ports;
    const auto found = std::ranges::find(ports, number, &Port::number);
    return found != ports.end() ? *found : ports.emplace_back(Port{number});
}

void Subnet::connect(int device, int number, int peer, int peer_port, int width, std::string_view rate) {
    const double bandwidth = bandwidth_of(width, rate);
    for (int end = 0; end < 2; ++end) {
        Port& here = port(device, number);
        if (here.peer >= 0 && (here.peer != peer || here.peer_port != peer_port)) {
            fail("port {} of {} already leads to port {} of {}", number, quoted(devices_[device].id),
                 here.peer_port, quoted(devices_[here.peer].id));
        }
        here.peer = peer;
        here.peer_port = peer_port;
        if (bandwidth > 0 && (here.width == 0 || bandwidth < bandwidth_of(here.width, here.rate))) {
            here.width = width;
            here.rate = rate;
        }
        std::swap(device, peer);
        std::swap(number, peer_port);
    }
}

Wiring Subnet::wiring() const {
    Wiring wiring;
    wiring.kind = "infiniband";
    const std::vector<int> switch_of = add_switches(devices_, wiring);
    add_hosts(devices_, switch_of, wiring);
    sort_hosts(wiring.hosts);
    std::int64_t cables = 0;
    std::int64_t of_unknown_speed = 0;
    for (int device = 0; device < std::ssize(devices_); ++device) {
        for (const Port& port : devices_[device].ports) {
            if (std::pair(device, port.number) < std::pair(port.peer, port.peer_port)) {
                ++cables;
                of_unknown_speed += port.width == 0 ? 1 : 0;
                if (switch_of[device] >= 0 && switch_of[port.peer] >= 0) {
                    wiring.cables.push_back({switch_of[device], switch_of[port.peer], speed_of(port),
                                             port.number, port.peer_port});
                }
            }
        }
    }
    const std::int64_t undeclared = std::ranges::count(devices_, false, &Device::declared);
    wiring.facts.insert(wiring.facts.end(), {{"cables", cables}, {"peers_never_declared", undeclared}});
    if (undeclared > 0) {
        wiring.assumptions.push_back(fmt::format(
            "{} devices appear only as the far end of a cable, so the file may be incomplete", undeclared));
    }
    if (of_unknown_speed > 0) {
        wiring.assumptions.push_back(fmt::format("{} cables of unknown speed have {} GB/s", of_unknown_speed,
                                                 default_gigabytes_per_second));
    }
    wiring.assumptions.push_back(fmt::format("every link takes {} ns", default_nanoseconds));
    return wiring;
}
} // namespace topomgr
