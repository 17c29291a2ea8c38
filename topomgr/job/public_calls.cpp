// The documented C++ calls that take options, in terms of Settings and Job.
#include "platforms/descriptions/saved/machine_file.hpp"
#include "platforms/discovery/registry.hpp"
#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "platforms/node/runtimes/inventory.hpp"
#include "topomgr/job/engine.hpp"
#include "topomgr/job/rank_process.hpp"
#include "topomgr/rank_setup.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
using Field = std::pair<std::string_view, std::string JobOptions::*>;

/// Any other option is in NodeOptions::others.
constexpr auto fields = std::to_array<Field>({
    {"machine", &JobOptions::machine},
    {"coordinates", &JobOptions::coordinates},
    {"routes", &JobOptions::routes},
    {"rails", &JobOptions::rails},
    {"topology", &JobOptions::topology},
    {"hosts", &JobOptions::hosts},
    {"allocation", &JobOptions::allocation},
    {"ppn", &JobOptions::ppn},
    {"mapping", &JobOptions::mapping},
    {"model", &JobOptions::model},
    {"node-layout", &JobOptions::node_layout},
    {"allowed-only", &JobOptions::allowed_only},
    {"nic-die", &JobOptions::nic_die},
    {"binding", &JobOptions::binding},
    {"ranks-per-die", &JobOptions::ranks_per_die},
    {"cpu-list", &JobOptions::cpu_list},
    {"cores-per-rank", &JobOptions::cores_per_rank},
    {"threads-per-rank", &JobOptions::threads_per_rank},
    {"threads-per-core", &JobOptions::threads_per_core},
    {"reserve-cores", &JobOptions::reserve_cores},
    {"reserve-cpus", &JobOptions::reserve_cpus},
    {"performance-cores", &JobOptions::performance_cores},
    {"share-cores", &JobOptions::share_cores},
    {"gpus-per-rank", &JobOptions::gpus_per_rank},
    {"ranks-per-gpu", &JobOptions::ranks_per_gpu},
    {"nics", &JobOptions::nics},
    {"nic-policy", &JobOptions::nic_policy},
});

std::string& text_of(JobOptions& options, const Option& option) {
    const auto* const field = std::ranges::find(fields, option.name, &Field::first);
    return field != fields.end() ? options.*field->second : options.others[option.name];
}

Settings node_settings(const NodeOptions& options) {
    JobOptions job;
    static_cast<NodeOptions&>(job) = options;
    return settings_from(job);
}
} // namespace

Settings settings_from(const JobOptions& options) {
    if (!options.hosts.empty() && !options.allocation.empty()) {
        fail("both --hosts and --allocation name the job's nodes; give one");
    }
    Settings settings(option_table(), Environment::of_process());
    for (const auto& [name, field] : fields) {
        if (!(options.*field).empty()) {
            settings.set(name, options.*field);
        }
    }
    for (const auto& [name, text] : options.others) {
        settings.set(name, text);
    }
    return settings;
}

JobOptions JobOptions::from_environment() {
    const Settings settings = settings_from(Environment::of_process());
    JobOptions options;
    for (const Option& option : option_table()) {
        if (settings.has(option.name)) {
            text_of(options, option) = settings[option.name];
        }
    }
    return options;
}

void JobOptions::set(std::string_view name, std::string value) {
    const Settings none(option_table(), {});
    const Option& option = none.option(name);
    if (!option.describes_job()) {
        fail("there is no job option {}", quoted(name));
    }
    if (option.lists_hosts()) {
        hosts.clear();
        allocation.clear();
    }
    text_of(*this, option) = std::move(value);
}

Allocation make_allocation(const JobOptions& options) {
    return Job(settings_from(options)).allocation();
}

TopoManager make_topo_manager(const JobOptions& options) {
    return Job(settings_from(options)).ranks();
}

TimeModel make_time_model(const JobOptions& options, const Network& network) {
    MachinePlan plan;
    if (!options.machine.empty() && !is_machine_spec(options.machine)) {
        const TextFile file(options.machine);
        plan = is_machine_file(file) ? read_machine_file(file) : plan;
    } else if (lower_case(trim(options.machine)).starts_with("preset:")) {
        plan = plan_machine_spec(options.machine, {});
    }
    return time_model_of(settings_from(options), network, plan);
}

BoundNode bind_slots(std::shared_ptr<const NodeLayout> layout, int slots, const NodeOptions& options) {
    return bind_node(std::move(layout), slots, BindingPolicy(node_settings(options)));
}

DeviceInventory device_inventory(const NodeOptions& options, AskRuntimes ask, const std::string& host) {
    return take_inventory(LayoutRequest(node_settings(options)), ask, host);
}

RankSetup setup_of_process(const JobOptions& options, const LaunchedRank& process) {
    return plan_rank(settings_from(options), process, false).setup;
}

void apply_setup(const RankSetup& setup) {
    bind_cpus(setup.cpus);
    set_variables(setup);
}
} // namespace topomgr
