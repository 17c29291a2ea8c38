#include "topomgr/job/rank_process.hpp"

#include "platforms/launch/given_cpus.hpp"
#include "platforms/launch/rank_variables.hpp"
#include "platforms/launch/slot_setup.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "platforms/node/binding/device_assignment.hpp"
#include "platforms/node/layout/layout_source.hpp"
#include "platforms/node/runtimes/runtime_view.hpp"
#include "topomgr/device_inventory.hpp"
#include "topomgr/job/engine.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <utility>

namespace topomgr {
namespace {
/// A job described by other names than its hosts' own cannot be checked.
void require_on_its_node(const TopoManager& job, int rank) {
    const Allocation& allocation = job.allocation();
    const auto is_here = [here = short_host_name(this_host_name()), &allocation](int node) {
        return short_host_name(allocation.host(node)) == here;
    };
    const int planned = job.locate(rank).node;
    for (int node = 0; node < allocation.node_count() && !is_here(planned); ++node) {
        if (is_here(node)) {
            fail(
                "the placement puts rank {} on {}, but it was started on {}; launch with the hostfile of the "
                "same placement",
                rank, quoted(allocation.host(planned)), quoted(allocation.host(node)));
        }
    }
}

/// A rank's node, and its slot there.
struct Place {
    BindingPolicy policy;
    std::shared_ptr<const NodeLayout> layout;
    int place = 0;
    /// 0 if the launcher does not say.
    int slots = 0;
    /// Only where a rankfile has chosen the cores.
    std::optional<BoundNode> bound = {};
};

Place place_by_mapping(const Settings& settings, const LaunchedRank& process) {
    if (!process.rank) {
        fail("no launcher says which rank this is; give --rank");
    }
    const Settings here = settings.has("node-layout") ? settings : settings.with("node-layout", "local");
    const Job job(BindingPolicy(settings).chooses_cpus ? here : here.with("share-cores", "1"));
    require_on_its_node(job.ranks(), *process.rank);
    const Location at = job.ranks().locate(*process.rank);
    const BoundNode& inside = *job.allocation().inside(at.node);
    return {BindingPolicy(job.settings()), inside.layout, at.place, job.allocation().slots_on(at.node),
            job.has_cores_of_its_own() ? std::optional(inside) : std::nullopt};
}

Place place_by_local_rank(const Settings& settings, const LaunchedRank& process) {
    const bool is_alone = !process.rank && !process.local_rank;
    const int slots = settings.count("ppn", process.local_size.value_or(is_alone ? 1 : 0));
    // A launcher that gives no local rank fills one node after the other.
    if (slots == 0 && !process.local_rank) {
        fail("the launcher does not say how many ranks this node has; give --ppn");
    }
    const int place = process.local_rank ? *process.local_rank : process.rank.value_or(0) % slots;
    if (slots > 0 && place >= slots) {
        fail("this is local rank {}, but the node has {} slots; raise --ppn", place, slots);
    }
    const BindingPolicy policy(settings);
    LayoutRequest request(settings);
    request.is_shared = slots != 1;
    request.needs_gpus = policy.gpus_per_rank.value_or(policy.grant.gpus) > 0;
    return {policy, LayoutSource(request).layout_of(""), place, slots};
}

/// The layout's CPUs that are in both lists, of which an empty one holds all.
std::vector<int> usable_cpus(const NodeLayout& layout, const std::vector<int>& a, const std::vector<int>& b) {
    std::vector<int> cpus;
    for (const Core& core : layout.cores) {
        std::ranges::copy_if(core.cpus, std::back_inserter(cpus), [&](int cpu) {
            return (a.empty() || std::ranges::binary_search(a, cpu)) &&
                   (b.empty() || std::ranges::binary_search(b, cpu));
        });
    }
    if (cpus.empty()) {
        fail("{} has none of the CPUs that this rank may use, which are {}", quoted(layout.name),
             format_cpu_list(b.empty() ? a : b));
    }
    std::ranges::sort(cpus);
    return cpus;
}

/// Whether Slurm or a script has given the rank its GPUs already, and hides those of the node's other ranks.
bool has_gpus_of_its_own(const Place& at, const LaunchedRank& process, const Environment& environment) {
    const bool is_bound =
        at.policy.grant.gpus > 0 || environment.find("SLURM_GPU_BIND") || environment.find("SLURM_TRES_BIND");
    const auto visible = std::ssize(visible_accelerators(*at.layout));
    const bool hides_some = std::ranges::any_of(at.layout->devices, [](const Device& device) {
        return device.is_accelerator() && !device.visible_as;
    });
    const bool may_differ = (is_bound && is_slurm_task(process, environment)) ||
                            (hides_some && at.slots > 1 && at.policy.most_ranks_per_gpu == 0 &&
                             visible == at.policy.gpus_per_rank);
    return may_differ && visible > 0 && visible <= at.policy.gpus_per_rank.value_or(at.policy.grant.gpus);
}

/// The GPU that each local rank is likely to use, where topomgr does not choose; empty if nothing tells. All
/// ranks must arrive at the same list, or their cores would overlap.
std::vector<int> presumed_gpus(const Place& at, bool takes_local_rank) {
    const std::vector<int> visible = visible_accelerators(*at.layout);
    if (!at.policy.keeps_gpus) {
        return takes_local_rank && std::ssize(visible) >= at.slots ? visible : std::vector<int>();
    }
    // Slurm and scripts deal them out in order.
    const Device& own = at.layout->devices[visible.front()];
    std::vector<int> firsts;
    std::size_t alike = 0;
    for (int index = 0; index < std::ssize(at.layout->devices); ++index) {
        const Device& device = at.layout->devices[index];
        if (device.kind == own.kind && device.vendor == own.vendor && alike++ % visible.size() == 0) {
            firsts.push_back(index);
        }
    }
    return firsts;
}

/// Lets the launcher's choice of CPUs stand, unless it gives fewer than the job asks for or the rank has a
/// reason to move. Otherwise the policy is made to ask for at least as many.
void follow_launcher(Place& at, const GivenCpus& given, bool has_reason_to_move) {
    BindingPolicy& policy = at.policy;
    const auto cores_of = [&](const std::vector<int>& cpus) {
        return cpus.empty() ? 0 : static_cast<int>(binding_of_cpus(*at.layout, cpus).cores.size());
    };
    const int share = cores_of(policy.allowed_cpus) / at.slots;
    const int wanted = std::max(policy.grant.cpus, policy.grant.threads);
    int widest = cores_of(given.own);
    std::size_t fewest = given.own.size();
    for (const std::vector<int>& cpus : given.of_ranks) {
        widest = std::max(widest, cores_of(cpus));
        fewest = std::min(fewest, cpus.size());
    }
    if (policy.only_restricts_cpus) {
        policy.grant.cpus = std::max(policy.grant.cpus, widest);
        policy.cores_per_rank = policy.grant.cpus == 0 ? BindingPolicy::even_share : policy.cores_per_rank;
        return;
    }
    const bool is_enough = widest > 0 && (std::cmp_greater_equal(fewest, wanted) || widest >= share);
    // Ranks that were bound to a socket each can be moved only by dividing it among them.
    const bool could_move = given.of_ranks.empty() || widest <= share;
    policy.keeps_cpus = given.is_fixed || (is_enough && !(has_reason_to_move && could_move));
    // The launch line worked, however many ranks it put on a core.
    policy.share_cores = true;
    if (widest > 0 && (wanted > 0 || !given.of_ranks.empty())) {
        policy.cores_per_rank = std::min(std::max(wanted, widest), std::max(share, 1));
    } else if (policy.grant.cpus == 0) {
        policy.cores_per_rank = BindingPolicy::even_share;
    }
}

/// With the rank on the CPUs that it has, and its devices chosen as well as is known of the other ranks.
BoundNode bind_in_place(Place& at, const GivenCpus& given, const LaunchedRank& process, bool picks_gpus) {
    BindingPolicy policy = at.policy;
    const std::vector<int>& own = given.own.empty() ? policy.allowed_cpus : given.own;
    const bool knows_all = std::ssize(given.of_ranks) == at.slots;
    // Ranks that knew only their own CPUs would not agree on who has which GPU.
    if (knows_all || !picks_gpus) {
        policy.shape = BindingPolicy::Shape::listed;
        policy.listed_cpus = knows_all ? given.of_ranks : std::vector(at.slots, own);
        policy.grant.threads_per_core = 0;
        at.place = knows_all ? *process.local_rank : at.place;
    }
    BoundNode node = bind_node(at.layout, at.slots, policy);
    Binding kept = binding_of_cpus(*at.layout, own);
    node.bindings[at.place].cores = std::move(kept.cores);
    node.bindings[at.place].cpus = std::move(kept.cpus);
    return node;
}
} // namespace

RankPlan plan_rank(const Settings& settings, const LaunchedRank& process, bool will_bind, int parent) {
    const Environment& environment = settings.environment();
    Place at = settings.has("mapping") ? place_by_mapping(settings, process)
                                       : place_by_local_rank(settings, process);
    BindingPolicy& policy = at.policy;
    if (at.bound) {
        return {setup_of_slot(*at.bound, at.place, policy, environment)};
    }
    const NodeLayout& layout = *at.layout;
    const int visible = static_cast<int>(visible_accelerators(layout).size());
    const bool takes_local_rank =
        process.local_rank && to_integer(environment["LOCAL_RANK"]) == *process.local_rank;
    // torchrun's workers share what Slurm gave its one task.
    if (takes_local_rank && at.slots > 1 && !is_slurm_task(process, environment) &&
        environment.find("LOCAL_WORLD_SIZE")) {
        policy.grant.cpus /= at.slots;
        policy.grant.gpus = 0;
    }
    policy.keeps_gpus = has_gpus_of_its_own(at, process, environment);
    const int gpus =
        policy.keeps_gpus ? 0 : policy.gpus_per_rank.value_or(std::min(policy.grant.gpus, visible));
    const bool is_real = will_bind || is_this_machine(layout);
    GivenCpus given(process, environment, is_real ? ProcessCpus::of_this_process(parent) : ProcessCpus(),
                    layout.cpu_count());
    policy.allowed_cpus = usable_cpus(layout, policy.allowed_cpus, given.allowed);
    if (at.slots == 0) {
        if (policy.chooses_cpus) {
            fail("the launcher does not say how many ranks this node has; give --ppn");
        }
        // GPUs can still be dealt out, as if there were a rank for each.
        at.slots = std::max(at.place + 1, gpus > 0 ? visible / gpus : 0);
        given.is_fixed = true;
    }
    if (!policy.chooses_cpus || policy.only_restricts_cpus) {
        follow_launcher(at, given, gpus > 0 || settings.has("mapping"));
    }
    const bool may_follow_gpus = gpus == 0 && policy.gpus_per_rank != 0 && !policy.keeps_cpus &&
                                 policy.shape == BindingPolicy::Shape::automatic;
    const std::vector<int> presumed =
        may_follow_gpus ? presumed_gpus(at, takes_local_rank) : std::vector<int>();
    BoundNode node = policy.keeps_cpus  ? bind_in_place(at, given, process, gpus > 0)
                     : presumed.empty() ? bind_node(at.layout, at.slots, policy)
                                        : bind_beside(presumed, at.layout, at.slots, policy);
    if (Binding& own = node.bindings[at.place]; policy.keeps_gpus && !presumed.empty()) {
        own.gpus = visible_accelerators(layout);
        std::vector<Binding> alone{own};
        assign_nics(layout, policy, alone);
        own.nic = at.place < std::ssize(presumed) && presumed[at.place] == own.gpus.front()
                      ? own.nic
                      : alone.front().nic;
    }
    return {setup_of_slot(node, at.place, policy, environment), policy.keeps_cpus};
}
} // namespace topomgr
