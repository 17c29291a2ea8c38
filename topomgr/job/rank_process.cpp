#include "topomgr/job/rank_process.hpp"

#include "platforms/launch/slot_setup.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "platforms/node/layout/layout_source.hpp"
#include "topomgr/job/engine.hpp"
#include "topomgr/support/fail.hpp"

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
} // namespace

RankSetup setup_of_rank(const Settings& given, const LaunchedRank& process) {
    const Settings settings = given.has("node-layout") ? given : given.with("node-layout", "local");
    if (settings.has("mapping")) {
        if (!process.rank) {
            fail("no launcher says which rank this is; give --rank");
        }
        const TopoManager job = Job(settings).ranks();
        require_on_its_node(job, *process.rank);
        const Location location = job.locate(*process.rank);
        return setup_of_slot(*job.allocation().inside(location.node), location.place);
    }
    const bool is_alone = !process.rank && !process.local_rank;
    const int slots = settings.count("ppn", process.local_size.value_or(is_alone ? 1 : 0));
    if (slots == 0) {
        fail("the launcher does not say how many ranks this node has; give --ppn");
    }
    // A launcher that gives no local rank fills one node after the other.
    const int place = process.local_rank.value_or(process.rank.value_or(0) % slots);
    if (place < 0 || place >= slots) {
        fail("this is local rank {}, but the node has {} slots; raise --ppn", place, slots);
    }
    return setup_of_slot(
        bind_node(LayoutSource(LayoutRequest(settings)).layout_of(""), slots, BindingPolicy(settings)),
        place);
}
} // namespace topomgr
