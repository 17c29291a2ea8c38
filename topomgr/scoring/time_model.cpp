#include "topomgr/time_model.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

namespace topomgr {
namespace {
constexpr std::size_t fixed_parameters = 7;
constexpr std::size_t efficiency_index = 2;
constexpr int most_parameters = 256;
constexpr std::array<std::string_view, 10> classes_of_any_machine{
    "link", "die", "nic", "host-bridge", "pcie", "nvlink", "xgmi", "xelink", "card", "smpt"};

std::vector<Parameter> bare_links() {
    return {{"overhead", 0, "assumed", "no software cost; topomgr calibrate measures it"},
            {"injection_bandwidth", unlimited, "assumed", "only the links limit a node"},
            {"link_efficiency", 1, "assumed", "no protocol overhead"},
            {"die_latency", 50e-9, "assumed", "the order of a remote memory access's extra delay"},
            {"local_overhead", 0, "assumed", "no software cost"},
            {"local_bandwidth", 100e9, "assumed", "a copy in memory"},
            {"distance_bias", 1, "assumed", "as in SimGrid's flow model; 0 shares links equally"}};
}

bool same_name(std::string_view a, std::string_view b) {
    return a.size() == b.size() && lower_case(a) == lower_case(b);
}

/// The part after "bandwidth." or "latency."; empty for any other name.
std::string_view class_in(std::string_view name) {
    const std::size_t dot = name.find('.');
    const std::string_view quantity = name.substr(0, dot);
    const bool of_class = same_name(quantity, "bandwidth") || same_name(quantity, "latency");
    return of_class && dot != std::string_view::npos ? name.substr(dot + 1) : "";
}

std::string class_of(const Link& link) {
    return link.axis + "." + link.medium;
}

void require_in_range(const Parameter& parameter) {
    const double value = parameter.value;
    // A smaller number was meant as GB/s, the unit of machine specs.
    if (parameter.unit() == "B/s" && !(value >= 1e4)) {
        fail("{} must be at least 10000 B/s, got {}; a bare number is in B/s, so 25 GB/s is 25e9",
             parameter.name, value);
    }
    if (parameter.unit() == "s" && !(value >= 0 && value <= 1e6)) {
        fail("{} must be from 0 to 1000000 s, got {}", parameter.name, value);
    }
    if (parameter.name == "link_efficiency" && !(value >= 1e-6 && value <= 1)) {
        fail("link_efficiency is a fraction above 0 and at most 1, got {}", value);
    }
    if (parameter.name == "distance_bias" && !(value >= 0 && value <= 4)) {
        fail("distance_bias must be from 0 to 4, got {}", value);
    }
}

/// A unit is required, because machine specs count in GB/s and ns while files count in B/s and s.
double parse_quantity(std::string_view text, const Parameter& parameter) {
    using Unit = std::pair<std::string_view, double>;
    static constexpr std::array<Unit, 4> times{{{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}}};
    static constexpr std::array<Unit, 7> rates{{{"Gbit/s", 1e9 / 8},
                                                {"Mbit/s", 1e6 / 8},
                                                {"TB/s", 1e12},
                                                {"GB/s", 1e9},
                                                {"MB/s", 1e6},
                                                {"kB/s", 1e3},
                                                {"B/s", 1}}};
    const std::string unit = parameter.unit();
    if (const auto plain = to_real(text); plain && (unit.empty() || *plain == 0)) {
        return *plain;
    }
    if (unit.empty()) {
        fail("{} takes a plain number, found {}", parameter.name, quoted(text));
    }
    if (unit == "B/s" && same_name(text, "unlimited")) {
        return unlimited;
    }
    for (const auto& [suffix, scale] : unit == "s" ? std::span<const Unit>(times) : rates) {
        const auto number = to_real(trim(text.substr(0, text.size() - suffix.size())));
        if (text.ends_with(suffix) && number) {
            return *number * scale;
        }
    }
    fail("{} takes a number and a unit, such as {}; found {}", parameter.name,
         unit == "s" ? "105ns or 1.2us" : "5GB/s, 100Mbit/s or unlimited", quoted(text));
}

/// Calls visit(link) for each link until it returns false.
template <class Visit>
void for_each_link(const Network& network, Visit visit) {
    for (int id = 0, count = network.link_count(); id < count; ++id) {
        if (const auto link = network.link(LinkId{id}); link && !visit(*link)) {
            return;
        }
    }
}
} // namespace

TimeModel::TimeModel(const Network& network) : parameters_(bare_links()) {
    for (Parameter& figure : network.known_parameters()) {
        *this = with(std::move(figure));
    }
}

const Parameter* TimeModel::find(std::string_view name) const {
    const auto found = std::ranges::find_if(
        parameters_, [&](const Parameter& parameter) { return same_name(parameter.name, name); });
    return found == parameters_.end() ? nullptr : &*found;
}

const Parameter* TimeModel::find_for(std::string_view quantity, const Link& link) const {
    if (parameters_.size() == fixed_parameters) {
        return nullptr;
    }
    for (const std::string& name : {class_of(link), link.axis, std::string("link")}) {
        if (const Parameter* found = find(fmt::format("{}.{}", quantity, name))) {
            return found;
        }
    }
    return nullptr;
}

TimeModel TimeModel::with(Parameter parameter) const {
    constexpr std::array<std::string_view, 4> origins{"published", "measured", "assumed", "given"};
    if (std::ranges::count(origins, parameter.origin) == 0) {
        fail("the origin of {} is {}; expected one of {}", quoted(parameter.name), quoted(parameter.origin),
             fmt::join(origins, ", "));
    }
    const Parameter* known = find(parameter.name);
    if (known != nullptr) {
        parameter.name = known->name;
    } else if (class_in(parameter.name).empty() || same_name(parameter.name, "latency.die")) {
        std::string names;
        for (const Parameter& fixed : parameters().first(fixed_parameters)) {
            names += fixed.name + ", ";
        }
        fail("there is no parameter {}; there are {}bandwidth.CLASS and latency.CLASS, where CLASS is 'link' "
             "for the whole network, an axis or level, or a kind of step such as 'pcie'",
             quoted(parameter.name), names);
    }
    require_in_range(parameter);
    within_limit(std::ssize(parameters_) + (known == nullptr ? 1 : 0), most_parameters, "parameters");
    TimeModel copy = *this;
    (known != nullptr ? copy.parameters_[known - parameters_.data()] : copy.parameters_.emplace_back()) =
        std::move(parameter);
    return copy;
}

TimeModel TimeModel::with_settings(std::string_view settings) const {
    TimeModel model = *this;
    for (const std::string_view setting : split(settings, ',')) {
        const std::size_t equals = setting.find('=');
        if (trim(setting).empty()) {
            continue;
        }
        if (equals == std::string_view::npos) {
            fail("expected NAME=VALUE, as in overhead=1.2us; found {}", quoted(setting));
        }
        Parameter parameter{std::string(trim(setting.substr(0, equals)))};
        if (find(parameter.name) != nullptr || !class_in(parameter.name).empty()) {
            parameter.value = parse_quantity(trim(setting.substr(equals + 1)), parameter);
        }
        model = model.with(std::move(parameter));
    }
    return model;
}

double TimeModel::value(std::string_view name) const {
    const Parameter* found = find(name);
    if (found == nullptr) {
        fail("the model has no parameter {}", quoted(name));
    }
    return found->value;
}

double TimeModel::bandwidth(const Link& link) const {
    const Parameter* set = find_for("bandwidth", link);
    return set != nullptr ? set->value : link.bandwidth * parameters_[efficiency_index].value;
}

double TimeModel::latency(const Link& link) const {
    const Parameter* set = find_for("latency", link);
    return set != nullptr ? set->value : link.latency;
}

double TimeModel::inside_bandwidth(std::string_view kind, double known) const {
    const Parameter* set = find(fmt::format("bandwidth.{}", kind));
    return set != nullptr ? set->value : known > 0 ? known : unlimited;
}

double TimeModel::inside_latency(std::string_view kind, double known) const {
    const Parameter* set = find(kind == "die" ? "die_latency" : fmt::format("latency.{}", kind));
    return set != nullptr ? set->value : known;
}

std::vector<Parameter> TimeModel::describe(const Network& network) const {
    std::vector<Parameter> listed = parameters_;
    std::set<std::tuple<std::string, double, double>> seen;
    for_each_link(network, [&](const Link& link) {
        if (!seen.emplace(class_of(link), link.bandwidth, link.latency).second) {
            return true;
        }
        const auto add = [&](const char* quantity, double value, std::string_view published,
                             const char* scaled) {
            if (find_for(quantity, link) == nullptr) {
                listed.push_back(
                    {fmt::format("{}.{}", quantity, class_of(link)), value,
                     published.empty() ? "assumed" : "published",
                     fmt::format("{}{}", published.empty() ? "the machine's description" : published,
                                 scaled)});
            }
        };
        add("bandwidth", bandwidth(link), link.bandwidth_source, ", times link_efficiency");
        add("latency", link.latency, link.latency_source, "");
        return true;
    });
    return listed;
}

void TimeModel::require_classes_exist(const Network& network) const {
    for (const Parameter& parameter : parameters().subspan(fixed_parameters)) {
        const std::string_view wanted = class_in(parameter.name);
        bool found = std::ranges::count(classes_of_any_machine, lower_case(wanted)) > 0;
        std::set<std::string> classes;
        for_each_link(network, [&](const Link& link) {
            found = found || same_name(wanted, link.axis) || same_name(wanted, class_of(link));
            classes.insert(class_of(link));
            return !found;
        });
        if (!found) {
            fail("{} matches no link; this machine's classes are {}, their axes alone, and {}",
                 quoted(parameter.name), fmt::join(classes, ", "), fmt::join(classes_of_any_machine, ", "));
        }
    }
}
} // namespace topomgr
