#include "topomgr/time_model.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <limits>
#include <set>

namespace topomgr {
namespace {
constexpr std::size_t injection_index = 1;
constexpr std::size_t efficiency_index = 2;
constexpr std::string_view inferred_injection = "what one cable carries, for each adapter or axis";
constexpr int most_parameters = 256;
constexpr std::array<std::string_view, 10> classes_of_any_machine{
    "link", "die", "nic", "host-bridge", "pcie", "nvlink", "xgmi", "xelink", "card", "smpt"};

struct Default {
    std::string_view name;
    double value;
    const char* source;
    /// Software's figures may differ for GPU buffers and for NCCL.
    bool is_software = true;
};

constexpr auto assumed_figures = std::to_array<Default>({
    {"overhead", 1e-6, "MPI on a fast network; topomgr calibrate measures it"},
    {"injection_bandwidth", unlimited, "a node's own links limit it", false},
    {"link_efficiency", 1, "no protocol overhead", false},
    {"die_latency", 50e-9, "the order of a remote memory access's extra delay", false},
    {"local_overhead", 0.3e-6, "MPI through shared memory"},
    {"local_bandwidth", 100e9, "a copy in memory"},
    {"distance_bias", 1, "as in SimGrid's flow model; 0 shares links equally", false},
    {"shared_efficiency", 1, "the network is as fast with many messages as with one"},
    {"overhead_share", 1, "a rank handles one message at a time"},
    {"eager_bytes", 16384, "of the order of MPI libraries' limits"},
    {"eager_bandwidth", unlimited, "small messages are not copied"},
    {"rendezvous_overhead", 0, "no handshake"},
    {"local_rendezvous_overhead", 0, "no handshake"},
    {"gpu_link_efficiency", 1, "no protocol overhead"},
    {"call_overhead", 0, "a collective costs only its messages and sums"},
    {"reduce_bandwidth", 5e9, "one core adds two vectors"},
    {"reduce_overhead", 0, "no kernel to start"},
    {"staging_bytes", 0, "GPU buffers are never summed on the host"},
    {"scratch_bytes", unlimited, "temporary buffers cost nothing"},
    {"scratch_bandwidth", unlimited, "temporary buffers cost nothing"},
    {"round_bandwidth", unlimited, "more nodes add no work on the vector"},
    {"block_overhead", 0, "packing costs nothing"},
    {"allreduce_efficiency", 1, "the library keeps the network busy"},
    {"alltoall_efficiency", 1, "the library keeps the network busy"},
    {"doubling_bytes", 8, "as in MPICH 4.3"},
    {"chunk_bytes", 65536, "of the order of NCCL's chunks"},
    {"openmpi", 0, "the machine's MPI chooses algorithms as MPICH does", false},
});
constexpr std::size_t fixed_parameters = assumed_figures.size();

std::vector<Parameter> default_parameters() {
    std::vector<Parameter> all;
    for (const Default& figure : assumed_figures) {
        all.push_back({std::string(figure.name), figure.value, "assumed", figure.source});
    }
    all.insert(all.end(), {{"reduce_bandwidth.gpu", 200e9, "assumed", "a kernel adds two vectors"},
                           {"reduce_bandwidth.nccl", 5e9, "assumed", "one channel passes a chunk on"},
                           {"overhead.nccl", 5e-6, "assumed", "NCCL 2.30's planning figure"},
                           {"local_overhead.nccl", 0.6e-6, "assumed", "NCCL 2.30's planning figure"},
                           {"call_overhead.nccl", 6.6e-6, "assumed", "NCCL 2.30's planning figure"}});
    return all;
}

bool same_name(std::string_view a, std::string_view b) {
    return std::ranges::equal(
        a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

/// The part after "bandwidth." or "latency."; empty for any other name.
std::string_view class_in(std::string_view name) {
    const std::size_t dot = name.find('.');
    const std::string_view quantity = name.substr(0, dot);
    const bool of_class = same_name(quantity, "bandwidth") || same_name(quantity, "latency");
    return of_class && dot != std::string_view::npos ? name.substr(dot + 1) : "";
}

/// Whether this is one of software's figures with its class: "overhead.gpu".
bool is_software_class(std::string_view name) {
    const std::size_t dot = std::min(name.find('.'), name.size());
    return (same_name(name.substr(dot), ".gpu") || same_name(name.substr(dot), ".nccl")) &&
           std::ranges::any_of(assumed_figures, [&](const Default& figure) {
               return figure.is_software && same_name(figure.name, name.substr(0, dot));
           });
}

bool is_narrower(std::string_view name, std::string_view than) {
    const std::string wider = lower_case(than);
    if (same_name(class_in(wider), "link") &&
        std::ranges::count(classes_of_any_machine, lower_case(class_in(name))) == 0) {
        return lower_case(name).starts_with(wider.substr(0, wider.find('.') + 1));
    }
    return lower_case(name).starts_with(wider + '.');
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
    const std::string quantity = lower_case(parameter.name.substr(0, parameter.name.find('.')));
    if (quantity.ends_with("efficiency") && !(value >= 1e-6 && value <= 1)) {
        fail("{} is a fraction above 0 and at most 1, got {}", parameter.name, value);
    }
    if (quantity == "overhead_share" && !(value >= 0 && value <= 1)) {
        fail("{} is a fraction from 0 to 1, got {}", parameter.name, value);
    }
    if (quantity == "openmpi" && value != 0 && value != 1) {
        fail("openmpi is 0 or 1, got {}", value);
    }
    if (parameter.unit() == "B" && !(value >= 0)) {
        fail("{} must not be negative, got {}", parameter.name, value);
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
    if (const auto plain = to_real(text); plain && (unit.empty() || unit == "B" || *plain == 0)) {
        return *plain;
    }
    if (unit.starts_with('B') && same_name(text, "unlimited")) {
        return unlimited;
    }
    if (unit.empty() || unit == "B") {
        fail("{} takes a plain number, found {}", parameter.name, quoted(text));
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

TimeModel::TimeModel(const Network& network)
    : parameters_(default_parameters()), injection_links_(network.injection_links()) {
    if (!injection_links_.empty()) {
        parameters_[injection_index].source = inferred_injection;
    }
    for (Parameter& figure : network.known_parameters()) {
        *this = with(std::move(figure));
    }
    *this = as_defaults();
    infer_injection();
}

TimeModel TimeModel::as_defaults() const {
    TimeModel copy = *this;
    copy.defaults_.clear();
    for (const Parameter& parameter : parameters().subspan(fixed_parameters)) {
        copy.defaults_.push_back(parameter.name);
    }
    return copy;
}

bool TimeModel::infers_injection() const {
    return !injection_links_.empty() && parameters_[injection_index].source == inferred_injection;
}

void TimeModel::infer_injection() {
    if (infers_injection()) {
        double sum = 0;
        for (const Link& link : injection_links_) {
            sum += bandwidth(link) / link.cables;
        }
        parameters_[injection_index].value = sum;
    }
}

const Parameter* TimeModel::find(std::string_view name) const {
    const auto found = std::ranges::find_if(
        parameters_, [&](const Parameter& parameter) { return same_name(parameter.name, name); });
    return found == parameters_.end() ? nullptr : &*found;
}

const Parameter* TimeModel::find_for(std::string_view quantity, const Link& link) const {
    const auto is_of_quantity = [&](const Parameter& each) {
        return same_name(std::string_view(each.name).substr(0, quantity.size()), quantity);
    };
    if (std::ranges::none_of(parameters().subspan(fixed_parameters), is_of_quantity)) {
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
    } else if (is_software_class(parameter.name)) {
        parameter.name = lower_case(parameter.name);
    } else if (class_in(parameter.name).empty() || same_name(parameter.name, "latency.die")) {
        std::string names;
        for (const Parameter& fixed : parameters().first(fixed_parameters)) {
            names += fixed.name + ", ";
        }
        fail("there is no parameter {}; there are {}bandwidth.CLASS and latency.CLASS, where CLASS is 'link' "
             "for the whole network, an axis or level, or a kind of step such as 'pcie'. Software's figures "
             "may end in .gpu or .nccl",
             quoted(parameter.name), names);
    }
    require_in_range(parameter);
    within_limit(std::ssize(parameters_) + (known == nullptr ? 1 : 0), most_parameters, "parameters");
    TimeModel copy = *this;
    (known != nullptr ? copy.parameters_[known - parameters_.data()] : copy.parameters_.emplace_back()) =
        parameter;
    std::erase(copy.defaults_, parameter.name);
    std::erase_if(copy.parameters_, [&](const Parameter& other) {
        return std::ranges::count(copy.defaults_, other.name) > 0 && is_narrower(other.name, parameter.name);
    });
    copy.infer_injection();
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
        if (find(parameter.name) != nullptr || is_software_class(parameter.name) ||
            !class_in(parameter.name).empty()) {
            parameter.value = parse_quantity(trim(setting.substr(equals + 1)), parameter);
        }
        model = model.with(std::move(parameter));
    }
    return model;
}

double TimeModel::value(std::string_view name) const {
    return parameter(name).value;
}

const Parameter& TimeModel::parameter(std::string_view name) const {
    const Parameter* found = find(name);
    if (found == nullptr) {
        fail("the model has no parameter {}", quoted(name));
    }
    return *found;
}

double TimeModel::value(std::string_view name, std::span<const std::string_view> classes) const {
    for (const std::string_view each : classes) {
        if (const Parameter* found = find(fmt::format("{}.{}", name, each))) {
            return found->value;
        }
    }
    return value(name);
}

double TimeModel::rate(const Link& link) const {
    const Parameter* set = find_for("bandwidth", link);
    return set != nullptr ? set->value * link.cables : link.bandwidth;
}

double TimeModel::bandwidth(const Link& link) const {
    return rate(link) * (find_for("bandwidth", link) != nullptr ? 1 : parameters_[efficiency_index].value);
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

Parameter TimeModel::parameter_of(std::string_view quantity, const Link& link) const {
    if (const Parameter* set = find_for(quantity, link)) {
        return *set;
    }
    const bool is_rate = quantity == "bandwidth";
    const std::string_view published = is_rate ? link.bandwidth_source : link.latency_source;
    return {fmt::format("{}.{}", quantity, class_of(link)),
            is_rate ? bandwidth(link) / link.cables : link.latency,
            published.empty() ? "assumed" : "published",
            fmt::format("{}{}", published.empty() ? "the machine's description" : published,
                        is_rate ? ", times link_efficiency" : "")};
}

std::vector<Parameter> TimeModel::describe(const Network& network) const {
    std::vector<Parameter> listed = parameters_;
    std::set<std::tuple<std::string, double, double>> seen;
    for_each_link(network, [&](const Link& link) {
        if (!seen.emplace(class_of(link), link.bandwidth, link.latency).second) {
            return true;
        }
        for (const char* quantity : {"bandwidth", "latency"}) {
            if (find_for(quantity, link) == nullptr) {
                listed.push_back(parameter_of(quantity, link));
            }
        }
        return true;
    });
    return listed;
}

void TimeModel::require_classes_exist(const Network& network) const {
    for (const Parameter& parameter : parameters().subspan(fixed_parameters)) {
        const std::string_view wanted = class_in(parameter.name);
        if (wanted.empty() || std::ranges::count(classes_of_any_machine, lower_case(wanted)) > 0) {
            continue;
        }
        bool found = false;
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
