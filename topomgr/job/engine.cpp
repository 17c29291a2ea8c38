#include "topomgr/job/engine.hpp"

#include "platforms/descriptions/saved/machine_file.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "topomgr/io/exports/export_file.hpp"
#include "topomgr/io/models/model_file.hpp"
#include "topomgr/io/placements/placement_hosts.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/plural.hpp"

#include <filesystem>
#include <mutex>

namespace topomgr {
template <class Value>
class Job::Lazy {
public:
    explicit Lazy(std::optional<Value> value = {}) : value_(std::move(value)) {}

    template <class Make>
    const Value& get(const Make& make) {
        const std::lock_guard lock(mutex_);
        return value_ ? *value_ : value_.emplace(make());
    }

private:
    std::mutex mutex_;
    std::optional<Value> value_;
};

struct Job::Reading {
    Machine machine;
    Allocation allocation;
    std::optional<Mapping> placement = {};

    static Reading of(const Settings& settings, Depth depth) {
        const std::optional<PlacementSource> source =
            settings.has("mapping") ? std::optional(read_placement_source(settings["mapping"]))
                                    : std::nullopt;
        Machine machine = find_machine(settings, [&] {
            return source ? mention_all(read_placement_hosts(*source), settings["mapping"]) : JobHosts{};
        });
        Allocation allocation = allocate_slots(machine, settings);
        machine.hosts.reset();
        if (depth == Depth::insides) {
            const bool is_local = machine.sources.is_this_machine && !settings.has("node-layout");
            const Settings inside = is_local ? settings.with("node-layout", "local") : settings;
            allocation = with_node_layouts(allocation, inside);
            if (source) {
                allocation =
                    with_devices_near_cores(with_placement_cores(*source, allocation), allocation, inside);
            }
        }
        return {std::move(machine), allocation,
                source ? std::optional(read_placement(*source, allocation)) : std::nullopt};
    }
};

Job::Job(const Settings& settings, Reading reading)
    : settings_(std::make_shared<Settings>(settings)),
      machine_(std::make_shared<Machine>(std::move(reading.machine))),
      allocation_(std::move(reading.allocation)), placement_(std::move(reading.placement)),
      ranks_(std::make_shared<Lazy<TopoManager>>()), model_(std::make_shared<Lazy<TimeModel>>()),
      has_own_model_(settings.has("model") || !machine_->plan->saved_model.empty()) {}

Job::Job(const Settings& settings, Depth depth) : Job(settings, Reading::of(settings, depth)) {}

Job::Job(const Settings& settings, Machine machine, TopoManager ranks)
    : Job(settings, Reading{std::move(machine), ranks.allocation()}) {
    ranks_ = std::make_shared<Lazy<TopoManager>>(std::move(ranks));
}

Mapping Job::placement() const {
    const int slots = allocation_.slot_count();
    return placement_ ? *placement_ : Mapping::launcher_order(slots, slots);
}

Mapping Job::placement_of(const Pattern& traffic) const {
    const int tasks = traffic.total().task_count();
    if (placement_ && placement_->task_count() != tasks) {
        fail("{} places {}, but the traffic has {}",
             settings().has("mapping") ? settings()["mapping"] + ": it" : "the mapping",
             counted(placement_->task_count(), "task"), tasks);
    }
    return placement_ ? *placement_ : Mapping::launcher_order(tasks, allocation_.slot_count());
}

const TopoManager& Job::ranks() const {
    return ranks_->get([&] { return TopoManager(allocation_, placement()); });
}

const TimeModel& Job::model() const {
    return model_->get([&] { return time_model_of(settings(), network(), *machine_->plan); });
}

int Job::known_routers() const {
    int routers = 0;
    for (int router = 0, count = network().router_count(); router < count; ++router) {
        routers += network().is_assumed(RouterId{router}) ? 0 : 1;
    }
    return routers;
}

std::vector<std::string> Job::hosts() const {
    std::vector<std::string> names;
    for (int node = 0; node < allocation_.node_count(); ++node) {
        names.push_back(allocation_.host(node));
    }
    return names;
}

Job Job::placed(Mapping placement) const {
    Job job = *this;
    job.placement_ = std::move(placement);
    job.ranks_ = std::make_shared<Lazy<TopoManager>>();
    return job;
}

Job Job::with_model(TimeModel model) const {
    model.require_classes_exist(network());
    Job job = *this;
    job.model_ = std::make_shared<Lazy<TimeModel>>(std::move(model));
    job.has_own_model_ = true;
    return job;
}

Job Job::with_host_names(std::vector<std::string> names) const {
    Job job = *this;
    job.allocation_ = allocation_.with_host_names(std::move(names));
    job.ranks_ = std::make_shared<Lazy<TopoManager>>();
    return job;
}

Score Job::evaluate(const Pattern& traffic, Detail detail) const {
    const Mapping mapping = placement_of(traffic);
    Score score{mapping.task_count(), hop_cost(traffic.total(), allocation_, mapping)};
    if (detail >= Detail::links) {
        score.links = link_cost(traffic.total(), allocation_, mapping);
    }
    if (detail >= Detail::time) {
        score.time = predict_exchange(traffic, allocation_, mapping, model());
    }
    return score;
}

Job Job::map(const Pattern& traffic, MapOptions options) const {
    options.time_model = model();
    options.current = is_placed() ? std::optional(placement_of(traffic)) : std::nullopt;
    return placed(map_tasks(traffic, allocation_, options));
}

std::string Job::export_as(std::string_view format, const std::optional<Pattern>& traffic) const {
    return traffic ? format_export(format, {allocation_, placement_of(*traffic)}, model(), traffic->total())
                   : format_export(format, ranks(), model());
}

std::string Job::save() const {
    // The launcher's names, except where the machine would not know them.
    std::vector<std::string> names = hosts();
    for (int node = 0; node < allocation_.node_count(); ++node) {
        if (const NodeId id = allocation_.nodes()[node]; network().find_host(names[node]) != id) {
            names[node] = network().node_name(id);
        }
    }
    const bool has_job = !sources().is_whole_machine || settings().has("ppn");
    const int slots = has_job ? within_limit(allocation_.slot_count(), most_saved_slots, "slots to save") : 0;
    std::vector<std::string> host_of_slot;
    for (int slot = 0; slot < slots; ++slot) {
        host_of_slot.push_back(names[allocation_.node_of(slot)]);
    }
    return format_machine_file(machine_->plan->network, host_of_slot,
                               has_own_model_ ? format_model(model()) : "");
}

TimeModel time_model_of(const Settings& settings, const Network& network, const MachinePlan& plan) {
    TimeModel model(network);
    if (!plan.saved_model.empty()) {
        model = in_context(settings["machine"], [&] { return with_saved_model(model, plan.saved_model); });
    }
    return in_context("--model", [&] {
        const std::string& given = settings["model"];
        std::error_code not_a_file;
        const bool only_a_file = std::filesystem::exists(given, not_a_file);
        const std::string first = only_a_file ? given : given.substr(0, given.find(','));
        std::string_view changes = given;
        if (only_a_file || (!first.empty() && first.find('=') == std::string::npos)) {
            model = read_model(first, model);
            changes.remove_prefix(first.size());
        }
        model = model.with_settings(changes);
        model.require_classes_exist(network);
        return model;
    });
}
} // namespace topomgr
