#include "topomgr/job/engine.hpp"

#include "mappers/map_tasks.hpp"
#include "platforms/descriptions/saved/machine_file.hpp"
#include "platforms/discovery/registry.hpp"
#include "platforms/launch/rank_variables.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "topomgr/io/exports/export_file.hpp"
#include "topomgr/io/models/model_file.hpp"
#include "topomgr/io/placements/placement_hosts.hpp"
#include "topomgr/job/slots_record.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <filesystem>
#include <mutex>

namespace topomgr {
namespace {
/// Whether an option about the inside of nodes is stored beside their layouts, and is not one that chose
/// those.
bool goes_with_layouts(const Option& option) {
    return option.group == OptionGroup::node && option.name != "node-layout" && option.name != "allowed-only";
}

/// The saved options hang together, so they apply only if no other is given.
void add_saved_options(const SavedNodes& saved, Settings& settings) {
    const bool is_overridden = std::ranges::any_of(settings.options(), [&](const Option& option) {
        return goes_with_layouts(option) && option.name != "share-cores" && settings.has(option.name);
    });
    for (const auto& [name, text] : saved.options) {
        if (!goes_with_layouts(settings.option(name))) {
            fail("nodes.options: {} does not choose cores, GPUs or NICs", quoted(name));
        }
        if (!is_overridden) {
            settings.set(name, text);
        }
    }
}

/// What the batch job's variables gave each rank, which will not be set where the file is read.
void add_granted_options(const Allocation& allocation, const BindingPolicy& policy, SavedNodes& saved) {
    std::size_t cores = SIZE_MAX;
    std::size_t gpus = SIZE_MAX;
    for (int node = 0; node < allocation.node_count(); ++node) {
        cores = std::min(cores, allocation.inside(node)->bindings.front().cores.size());
        gpus = std::min(gpus, allocation.inside(node)->bindings.front().gpus.size());
    }
    if (cores > 1 && (!policy.chooses_cpus || policy.only_restricts_cpus)) {
        saved.options["cores-per-rank"] = std::to_string(cores);
    }
    if (gpus > 0 && !policy.gpus_per_rank) {
        saved.options["gpus-per-rank"] = std::to_string(gpus);
    }
}

/// For another allocation of the same nodes.
std::vector<std::shared_ptr<const BoundNode>> insides_of(const Allocation& allocation) {
    const auto owner = std::make_shared<const Allocation>(allocation);
    std::vector<std::shared_ptr<const BoundNode>> insides;
    for (int node = 0; node < allocation.node_count(); ++node) {
        insides.emplace_back(allocation.inside(node) != nullptr ? owner : nullptr, allocation.inside(node));
    }
    return insides;
}
} // namespace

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
    Settings settings;
    Machine machine;
    Allocation allocation;
    std::optional<Mapping> placement = {};
    std::shared_ptr<LayoutSource> layouts = {};
    bool has_cores_of_its_own = false;

    static Reading of(Settings settings, Depth depth, const SlotChoice& choose) {
        const std::optional<PlacementSource> source =
            settings.has("mapping")
                ? std::optional(read_placement_source(settings["mapping"], {settings, "mapping"}))
                : std::nullopt;
        Machine machine = find_machine(settings, [&] {
            return source ? mention_all(read_placement_hosts(*source), settings["mapping"]) : JobHosts{};
        });
        Allocation allocation = allocate_slots(machine, settings);
        machine.hosts.reset();
        if (choose) {
            allocation = choose(allocation, machine.sources);
        }
        const SavedNodes& saved = machine.plan->saved_nodes;
        in_context(settings["machine"], [&] { add_saved_options(saved, settings); });
        Reading reading{settings, machine, allocation};
        if (depth > Depth::nodes_or_sketch || (depth == Depth::nodes_or_sketch && machine.plan->is_preset)) {
            const bool is_saved = !settings.has("node-layout") && !saved.layouts.empty();
            if (machine.sources.is_this_machine && !settings.has("node-layout")) {
                settings.set("node-layout", "local");
            }
            LayoutRequest request(settings);
            request.allowed_only |= depth == Depth::allowed_insides;
            request.is_shared = launched_rank(settings.environment()).local_rank.has_value();
            reading.layouts = std::make_shared<LayoutSource>(
                request, is_saved ? saved.layouts : std::vector<SavedNodes::Layout>());
            allocation = with_node_layouts(allocation, settings, *reading.layouts);
            const Allocation moved = source ? with_placement_cores(*source, allocation) : allocation;
            reading.has_cores_of_its_own = moved.inside(0) != allocation.inside(0);
            reading.allocation = with_devices_near_cores(moved, allocation, settings);
        }
        if (source) {
            require_recorded_job(*source->file, settings, reading.allocation);
            reading.placement = read_placement(*source, reading.allocation);
        }
        return reading;
    }
};

Job::Job(Reading reading)
    : settings_(std::make_shared<Settings>(std::move(reading.settings))),
      machine_(std::make_shared<Machine>(std::move(reading.machine))),
      allocation_(std::move(reading.allocation)), placement_(std::move(reading.placement)),
      ranks_(std::make_shared<Lazy<TopoManager>>()), model_(std::make_shared<Lazy<TimeModel>>()),
      layouts_(std::move(reading.layouts)),
      has_own_model_(settings().has("model") || !machine_->plan->saved_model.empty()),
      has_cores_of_its_own_(reading.has_cores_of_its_own) {}

Job::Job(const Settings& settings, Depth depth, const SlotChoice& choose)
    : Job(Reading::of(settings, depth, choose)) {}

Job::Job(const Settings& settings, Machine machine, TopoManager ranks)
    : Job(Reading{settings, std::move(machine), ranks.allocation()}) {
    ranks_ = std::make_shared<Lazy<TopoManager>>(std::move(ranks));
}

Job Job::to_save(const Settings& settings) {
    // A launched rank's own CPUs are not the job's.
    const bool is_launched = launched_rank(settings.environment()).local_rank.has_value();
    const bool is_local = lower_case(LayoutRequest(settings).layout) == "local";
    return Job(settings, is_launched && is_local ? Depth::insides : Depth::allowed_insides);
}

bool Job::knows_network() const {
    const bool is_stated = settings().has("machine") && is_machine_spec(settings()["machine"]);
    return is_stated || !std::holds_alternative<FlatNetwork>(machine_->plan->network) ||
           allocation_.node_count() == 1;
}

std::vector<std::string> Job::doubts() const {
    std::vector<std::string> found;
    if (!knows_network()) {
        found.emplace_back(
            "no network is known, so all hosts count as equally near. Slurm's topology.conf, the "
            "output of ibnetdiscover, a spec or what topomgr calibrate finds would tell it, as --machine");
    }
    if (sources().is_foreign_to_batch_job) {
        found.push_back(fmt::format("{}, so the job is taken to be {}; see --hosts",
                                    sources().passed_over.back(), sources().hosts));
    }
    return found;
}

Mapping Job::placement() const {
    const int slots = allocation_.slot_count();
    return placement_ ? *placement_ : Mapping::launcher_order(slots, slots);
}

Mapping Job::placement_of(const Pattern& traffic) const {
    const int tasks = traffic.task_count();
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

Job Job::on_nodes(const std::vector<int>& nodes) const {
    std::vector<NodeId> node_of_slot;
    std::vector<std::string> names;
    std::vector<std::shared_ptr<const BoundNode>> insides;
    const auto all_insides = insides_of(allocation_);
    for (const int node : nodes) {
        if (node < 0 || node >= allocation_.node_count()) {
            fail("the job has nodes 0 to {}, so no node {}", allocation_.node_count() - 1, node);
        }
        node_of_slot.insert(node_of_slot.end(), allocation_.slots_on(node), allocation_.nodes()[node]);
        names.push_back(allocation_.host(node));
        insides.push_back(all_insides[node]);
    }
    Job job = *this;
    job.allocation_ =
        Allocation(allocation_.shared_network(), node_of_slot).with_insides(insides).with_host_names(names);
    job.placement_.reset();
    job.ranks_ = std::make_shared<Lazy<TopoManager>>();
    return job;
}

Job Job::on_network(Wiring wiring) const {
    const std::vector<std::string> names = hosts();
    MachinePlan plan = *machine_->plan;
    plan.network = std::move(wiring);
    Machine machine{std::make_shared<const MachinePlan>(std::move(plan)), {}, sources()};
    machine.network = build_network(machine.plan, names);
    std::vector<NodeId> node_of_slot;
    for (int slot = 0; slot < allocation_.slot_count(); ++slot) {
        node_of_slot.push_back(machine.network->node(names[allocation_.node_of(slot)]));
    }
    Job job = placed(placement());
    job.allocation_ = Allocation(machine.network, node_of_slot)
                          .with_insides(insides_of(allocation_))
                          .with_host_names(names);
    job.machine_ = std::make_shared<const Machine>(std::move(machine));
    job.model_ = std::make_shared<Lazy<TimeModel>>();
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
    return score_placement(traffic, allocation_, placement_of(traffic), model(), detail);
}

Bounds Job::bounds(const Pattern& traffic, const Score& known) const {
    return {hop_bytes_lower_bound(traffic, allocation_),
            known.time ? least_seconds(traffic, allocation_, model(), *known.time) : 0};
}

Comparison Job::compare(const Pattern& traffic, const Job& mapped, Detail detail) const {
    Score before = evaluate(traffic, detail);
    const bool is_unchanged =
        mapped.model_ == model_ && mapped.allocation_.nodes().data() == allocation_.nodes().data() &&
        std::ranges::equal(mapped.placement_of(traffic).slots(), placement_of(traffic).slots());
    Score after = is_unchanged ? before : mapped.evaluate(traffic, detail);
    const Bounds least = mapped.bounds(traffic, after);
    auto verdict = after.time ? std::optional(judge(*before.time, *after.time, least.seconds, traffic.run()))
                              : std::nullopt;
    if (verdict && !knows_network()) {
        verdict->reason.insert(0, "if all hosts are equally near, which is not known, ");
    }
    return {std::move(before), std::move(after), least, std::move(verdict)};
}

Job Job::map(const Pattern& traffic, MapOptions options) const {
    options.time_model = model();
    options.current = is_placed() ? std::optional(placement_of(traffic)) : std::nullopt;
    return placed(map_tasks(traffic, allocation_, options));
}

std::vector<std::string> Job::export_gaps(std::string_view format) const {
    return format == "simgrid" ? simgrid_gaps(allocation_) : std::vector<std::string>();
}

std::string Job::export_as(std::string_view format, const std::optional<Pattern>& traffic) const {
    return traffic ? format_export(format, {allocation_, placement_of(*traffic)}, model(), traffic)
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
    SavedNodes nodes = machine_->plan->saved_nodes;
    if (layouts_) {
        nodes = {layouts_->to_save(allocation_), {}};
    }
    for (const Option& option : settings().options()) {
        if (goes_with_layouts(option) && settings().has(option.name) && !nodes.layouts.empty()) {
            nodes.options[option.name] = settings()[option.name];
        }
    }
    if (layouts_ && !nodes.layouts.empty()) {
        add_granted_options(allocation_, BindingPolicy(settings()), nodes);
    }
    return format_machine_file(machine_->plan->network, host_of_slot,
                               has_own_model_ ? format_model(model()) : "", nodes);
}

TimeModel time_model_of(const Settings& settings, const Network& network, const MachinePlan& plan) {
    TimeModel model(network);
    if (!plan.saved_model.empty()) {
        model = in_context(settings["machine"], [&] { return with_saved_model(model, plan.saved_model); });
        model = plan.is_preset ? model.as_defaults() : model;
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
