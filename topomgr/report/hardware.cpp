#include "topomgr/report/hardware.hpp"

#include "topomgr/model/device_names.hpp"
#include "topomgr/support/cpu_sets.hpp"

#include <set>

namespace topomgr::report {
namespace {
Json describe_inside(const BoundNode& inside) {
    const NodeLayout& layout = *inside.layout;
    Json result{{"name", layout.name}, {"assumptions", layout.assumptions}, {"devices", Json::array()}};
    for (int die = 0; die < std::ssize(layout.dies); ++die) {
        result["dies"].push_back(
            {{"name", name_of(layout, {Part::Type::die, die})}, {"package", layout.dies[die].package}});
    }
    for (const Device& device : layout.devices) {
        result["devices"].push_back({{"name", device.name},
                                     {"kind", name_of(device.kind)},
                                     {"model", device.model},
                                     {"carriesTraffic", device.carries_traffic},
                                     {"die", device.dies.empty() ? -1 : device.dies.front()}});
    }
    result["nicDie"] = layout.nic_die.value_or(-1);
    for (int place = 0; place < std::ssize(inside.bindings); ++place) {
        const Binding& binding = inside.bindings[place];
        std::set<int> dies;
        for (const int core : binding.cores) {
            dies.insert(layout.cores[core].die);
        }
        const Spot spot = binding.gpus.empty() ? Spot{{}, inside.die_of(place)} : Spot{binding.gpus.front()};
        const bool is_anywhere = binding.gpus.empty() && !inside.is_bound(place);
        const std::optional<int> nic = binding.nic ? binding.nic : nearest_nic(layout, spot);
        result["places"].push_back({{"cpus", format_cpu_list(binding.cpus)},
                                    {"firstCpu", binding.cpus.front()},
                                    {"dies", dies},
                                    {"gpus", binding.gpus},
                                    {"nic", is_anywhere ? -1 : nic.value_or(-1)}});
    }
    return result;
}

class HardwareWriter {
public:
    HardwareWriter(const Catalog& catalog, const TimeModel& model, Packet& packet)
        : catalog_(catalog), seating_(catalog.seating), network_(seating_.allocation.network()),
          model_(model), packet_(packet) {
        for (const Parameter& parameter : model.parameters()) {
            parameters_.emplace(parameter.name, parameter);
        }
    }

    Json write() {
        Json result{{"kind", network_.kind()},
                    {"nodes", network_.node_count()},
                    {"isGrid", network_.shape() == NetworkShape::grid},
                    {"axes", Json::array()},
                    {"parts", Json::array()}};
        for (const Axis& axis : network_.axes()) {
            result["axes"].push_back({{"name", axis.name}, {"extent", axis.extent}});
        }
        for (const std::string& part : catalog_.parts.values()) {
            result["parts"].push_back(Json::parse(part));
        }
        result["seats"] = {{"host", packet_.column(seating_.host_of_seat)},
                           {"place", packet_.column(seating_.slot_of_seat, [&](int slot) {
                                return seating_.allocation.place_of(slot);
                            })}};
        result["hosts"] = hosts();
        result["links"] = links();
        result["switches"] = switches();
        for (const auto& [name, parameter] : parameters_) {
            result["parameters"].push_back({{"name", name},
                                            {"value", parameter.value},
                                            {"unit", parameter.unit()},
                                            {"origin", parameter.origin},
                                            {"source", parameter.source}});
        }
        return result;
    }

private:
    Json hosts() {
        Json result{{"insides", Json::array()}};
        for (const int node : seating_.node_of_host) {
            result["name"].push_back(seating_.allocation.host(node));
        }
        result["switch"] =
            packet_.column(seating_.id_of_host, [&](NodeId id) { return routers_[network_.router_of(id)]; });
        Numbering<const BoundNode*> insides;
        result["inside"] =
            packet_.column(seating_.id_of_host, [&](NodeId id) { return insides[seating_.inside(id)]; });
        for (const BoundNode* inside : insides.values()) {
            result["insides"].push_back(inside != nullptr ? describe_inside(*inside) : Json());
        }
        return result;
    }

    /// A switch's number, or below 0 the complement of a host's.
    int number(LinkEnd end) {
        const auto* router = std::get_if<RouterId>(&end);
        return router != nullptr ? routers_[*router] : ~seating_.host_of(std::get<NodeId>(end));
    }

    Json links() {
        Json result{{"kinds", Json::array()}};
        Numbering<std::tuple<std::string, std::string, double, double, bool>> kinds;
        std::vector<int> kind_of;
        std::vector<std::pair<int, int>> ends;
        for (const LinkId id : catalog_.links.values()) {
            const Link link = *network_.link(id);
            const int from = number(link.from);
            const int to = number(link.to);
            ends.emplace_back(from, to);
            const bool is_adapter = from < 0 || to < 0;
            kind_of.push_back(kinds[{link.axis, link.medium, link.bandwidth, link.cables, is_adapter}]);
            if (kind_of.back() == std::ssize(result["kinds"])) {
                result["kinds"].push_back(
                    {{"kind", "link"},
                     {"limit", limit_names[int(is_adapter ? Limit::adapter : Limit::link)]},
                     {"axis", link.axis},
                     {"medium", link.medium},
                     {"bandwidth", link.bandwidth},
                     {"payload", model_.bandwidth(link)}});
                for (const char* quantity : {"bandwidth", "latency"}) {
                    const Parameter parameter = model_.parameter_of(quantity, link);
                    parameters_.emplace(parameter.name, parameter);
                }
            }
        }
        result["from"] = packet_.column(ends, &std::pair<int, int>::first);
        result["to"] = packet_.column(ends, &std::pair<int, int>::second);
        result["kind"] = packet_.column(kind_of);
        return result;
    }

    /// Only a switch with a host has a group: a dragonfly's, or the coarsest axis of a deep tree.
    Json switches() {
        const std::vector<RouterId>& routers = routers_.values();
        Json result{{"id", packet_.column(routers, [](RouterId id) { return int(id); })}};
        for (const RouterId id : routers) {
            result["name"].push_back(network_.router_name(id));
        }
        result["isAssumed"] = packet_.column(routers, [&](RouterId id) { return network_.is_assumed(id); });
        const std::vector<Axis>& axes = network_.axes();
        const bool is_dragonfly = network_.shape() == NetworkShape::dragonfly;
        std::vector<int> groups(routers.size(), -1);
        if (is_dragonfly || (axes.size() > 2 && network_.shape() != NetworkShape::grid)) {
            const std::size_t axis = is_dragonfly ? 0 : axes.size() - 1;
            result["groupName"] = is_dragonfly ? "group" : "subtree";
            for (const NodeId id : seating_.id_of_host) {
                groups[routers_[network_.router_of(id)]] = network_.coordinates(id)[axis];
            }
        }
        result["group"] = packet_.column(groups);
        return result;
    }

    const Catalog& catalog_;
    const Seating& seating_;
    const Network& network_;
    const TimeModel& model_;
    Packet& packet_;
    Numbering<RouterId> routers_;
    std::map<std::string, Parameter> parameters_;
};
} // namespace

Json describe_hardware(const Catalog& catalog, const TimeModel& model, Packet& packet) {
    return HardwareWriter(catalog, model, packet).write();
}
} // namespace topomgr::report
