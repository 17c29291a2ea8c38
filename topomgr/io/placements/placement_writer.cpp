#include "topomgr/io/hosts/allocation_file.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/placements/placement_formats.hpp"
#include "topomgr/model/mapping_fit.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
using Writer = void(const Allocation&, const Mapping&, std::string&);

void write_slots(const Allocation& /*allocation*/, const Mapping& mapping, std::string& out) {
    for (const int slot : mapping.slots()) {
        const fmt::format_int digits(slot);
        out.append(digits.data(), digits.size()) += '\n';
    }
}

/// In a placement, a host that is named by a number is read as that slot.
bool hosts_pass_for_other_slots(const Allocation& allocation, const Mapping& mapping) {
    return std::ranges::any_of(mapping.slots(), [&](int slot) {
        return to_integer(allocation.host(allocation.node_of(slot))).value_or(slot) != slot;
    });
}

void write_hostfile(const Allocation& allocation, const Mapping& mapping, std::string& out) {
    std::vector<std::string> hosts;
    for (int node = 0; node < allocation.node_count(); ++node) {
        hosts.push_back(allocation.host(node));
    }
    if (needs_hostfile_mark(hosts) || hosts_pass_for_other_slots(allocation, mapping)) {
        out += hostfile_mark;
    }
    for (const int slot : mapping.slots()) {
        out.append(launchable_host(allocation.host(allocation.node_of(slot)))) += '\n';
    }
}

void write_nodes(const Allocation& allocation, const Mapping& mapping, std::string& out) {
    for (int task = 0, node = -1, place = 0; task < mapping.task_count(); ++task, ++place) {
        if (node < 0 || place == allocation.slots_on(node)) {
            node = allocation.node_of(mapping.slot_of(task));
            place = 0;
            out.append(launchable_host(allocation.host(node))) += '\n';
        }
        if (mapping.slot_of(task) != allocation.slot_at(node, place)) {
            fail("the nodes format gives each node consecutive ranks in order, and task {} is elsewhere; map "
                 "for this format",
                 task);
        }
    }
}

/// Open MPI numbers cores in hwloc's logical order, not the operating system's.
void write_rankfile(const Allocation& allocation, const Mapping& mapping, std::string& out) {
    for (int rank = 0; rank < mapping.task_count(); ++rank) {
        const int node = allocation.node_of(mapping.slot_of(rank));
        const int place = allocation.place_of(mapping.slot_of(rank));
        const BoundNode* inside = allocation.inside(node);
        const std::vector<int> cores = inside != nullptr ? inside->bindings[place].cores : std::vector{place};
        // Open MPI 4 overruns a buffer on a longer list, and 5 cuts it short.
        constexpr std::size_t longest_list = 63;
        const std::string list = format_cpu_list(cores);
        if (list.size() > longest_list) {
            fail(
                "the cores of rank {}, {}, are too scattered for a rankfile; launch with topomgr run or bind",
                rank, quoted(list));
        }
        out += fmt::format("rank {}={} slot={}\n", rank, launchable_host(allocation.host(node)), list);
    }
}

/// The task in each of the launcher's slots.
std::vector<int> renumbering(const Mapping& mapping) {
    std::vector<int> task_in(mapping.task_count());
    for (int task = 0; task < mapping.task_count(); ++task) {
        if (mapping.slot_of(task) >= mapping.task_count()) {
            fail("this format renumbers the launcher's {}, but task {} is in slot {}, beyond them",
                 counted(mapping.task_count(), "rank"), task, mapping.slot_of(task));
        }
        task_in[mapping.slot_of(task)] = task;
    }
    return task_in;
}

/// MPICH_RANK_ORDER lists ranks in the order that fills one node after the other.
void write_cray(const Allocation& allocation, const Mapping& mapping, std::string& out) {
    const std::vector<int> task_in = renumbering(mapping);
    out += "# Save as MPICH_RANK_ORDER and run with MPICH_RANK_REORDER_METHOD=3. One line per node.\n";
    for (int node = 0; node < allocation.node_count(); ++node) {
        std::vector<int> tasks;
        for (int place = 0; place < allocation.slots_on(node); ++place) {
            if (const int slot = allocation.slot_at(node, place); slot < mapping.task_count()) {
                tasks.push_back(task_in[slot]);
            }
        }
        if (!tasks.empty()) {
            out += fmt::format("{}\n", fmt::join(tasks, ","));
        }
    }
}

void write_bgq(const Allocation& allocation, const Mapping& mapping, std::string& out) {
    for (const int slot : mapping.slots()) {
        const NodeId node = allocation.nodes()[allocation.node_of(slot)];
        out += fmt::format("{} {}\n", fmt::join(allocation.network().coordinates(node), " "),
                           allocation.place_of(slot));
    }
}

void write_lammps(const Allocation& /*allocation*/, const Mapping& mapping, std::string& out) {
    const std::vector<int> task_in = renumbering(mapping);
    out += "# For lmp -reorder custom FILE: the launcher's rank, then the rank that it takes in LAMMPS.\n";
    for (int slot = 0; slot < mapping.task_count(); ++slot) {
        out += fmt::format("{} {}\n", slot, task_in[slot]);
    }
}

struct Format {
    std::string_view name;
    Writer* write;
    bool shares_slots;
    bool only_renumbers;
};

constexpr std::array<Format, 7> formats{{
    {"slots", write_slots, true, false},
    {"hostfile", write_hostfile, true, false},
    {"nodes", write_nodes, false, false},
    {"rankfile", write_rankfile, true, false},
    {"cray", write_cray, false, true},
    {"bgq", write_bgq, false, false},
    {"lammps", write_lammps, false, true},
}};

const Format& format_named(std::string_view name) {
    for (const Format& format : formats) {
        if (format.name == name) {
            return format;
        }
    }
    fail("there is no format {}; the formats are {}", quoted(name), fmt::join(placement_formats(), ", "));
}
} // namespace

std::vector<std::string> placement_formats() {
    std::vector<std::string> names;
    names.reserve(formats.size());
    for (const Format& format : formats) {
        names.emplace_back(format.name);
    }
    return names;
}

bool only_renumbers_ranks(std::string_view format) {
    return format_named(format).only_renumbers;
}

void require_format_fits(std::string_view format, const Allocation& allocation, int tasks) {
    if (!format_named(format).shares_slots && tasks > allocation.slot_count()) {
        fail("the {} format takes one task per slot, but there are {} tasks for {}; raise --ppn", format,
             tasks, counted(allocation.slot_count(), "slot"));
    }
    const Network& network = allocation.network();
    if (format == "bgq" && (network.axes().size() != 5 || network.port_count() != 1)) {
        fail("the bgq format needs a machine with the 5 axes A to E, but this {} has {}", network.kind(),
             network.axes().size());
    }
}

std::string format_placement(std::string_view format, const Allocation& allocation, const Mapping& mapping) {
    require_mapping_fits(mapping, allocation, mapping.task_count());
    require_format_fits(format, allocation, mapping.task_count());
    std::string text;
    format_named(format).write(allocation, mapping, text);
    return text;
}
} // namespace topomgr
