// The placements that hold only numbers.
#include "topomgr/io/hosts/allocation_file.hpp"
#include "topomgr/io/placements/placement_formats.hpp"
#include "topomgr/io/placements/placement_readers.hpp"
#include "topomgr/io/text/task_rows.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace topomgr {
namespace {
/// Calls read() on each row for the slot of its task.
template <class Read>
SlotList slot_of_each_task(Table& table, const Read& read) {
    if (!table.has_row()) {
        table.lines().fail("no tasks in this file");
    }
    table.settle();
    const std::vector<std::int32_t> tasks = task_of_each_row(table);
    SlotList slots(tasks.size());
    table.for_each_row([&](std::size_t row) { slots[tasks[row]] = static_cast<std::int32_t>(read()); });
    table.report();
    return slots;
}

SlotList read_slot_column(Table& table, const Allocation& allocation) {
    // A header of numbers would be a second row for task 0.
    table.take_numbers_as_data();
    return slot_of_each_task(table, [&] {
        const std::string_view cell = table.cell(*table.column("slot"));
        if (table.header().empty() && table.width() == 1 && to_integer(cell) >= allocation.slot_count()) {
            table.lines().fail(
                "there is no slot {}, as the job has {}; if the numbers are hosts, give hostfile:FILE", cell,
                allocation.slot_count());
        }
        return table.whole_number(cell, "a slot", 0, allocation.slot_count() - 1);
    });
}

/// The ranks in the order that a line lists them.
void append_ranks(const LineReader& lines, int slots, SlotList& ranks, std::vector<bool>& is_listed) {
    Cells cells;
    split_cells(lines.line(), delimiter_of(lines.line()), cells);
    const auto filled = std::ranges::find_if_not(cells, &std::string_view::empty);
    if (const auto gap = std::find(filled, cells.end(), ""); gap != cells.end()) {
        lines.fail("expected a rank in column {}, but it is empty", gap - cells.begin() + 1);
    }
    for (const std::string_view field : lines.fields()) {
        const std::size_t dash = field.find('-', 1);
        const std::int64_t first = lines.whole_number(field.substr(0, dash), "a rank", 0, slots - 1);
        const std::int64_t last =
            dash == field.npos ? first
                               : lines.whole_number(field.substr(dash + 1), "a rank", first, slots - 1);
        for (std::int64_t rank = first; rank <= last; is_listed[ranks.emplace_back(rank++)] = true) {
            if (is_listed[rank]) {
                lines.fail("rank {} is listed twice", rank);
            }
        }
    }
}
} // namespace

std::vector<Role> slot_table_roles() {
    return with_task_roles({{"slot", "slot", "id number", 0, Role::Need::own_name},
                            {"host", host_role().names, host_role().affixes}});
}

SlotList read_slots(const PlacementSource& source, const Allocation& allocation) {
    if (LineReader first(*source.file); first.next() && first.line().starts_with(slots_version_mark)) {
        const auto version =
            first.whole_number(trim(first.line().substr(slots_version_mark.size())), "a version");
        if (version != 1 && version != 2) {
            first.fail("this is version {} of the slots format, and this topomgr reads versions 1 and 2",
                       version);
        }
    }
    Table table(*source.file, source.options, slot_table_roles());
    return read_slot_column(table, allocation);
}

SlotList read_lammps(const PlacementSource& source, const Allocation& allocation) {
    std::vector<Role> roles =
        with_task_roles({{"slot", "slot launcher old original", "rank", 0, Role::Need::any_name}});
    roles[1].place = 1;
    roles[1].need = Role::Need::any_name;
    Table table(*source.file, source.options, roles);
    if (table.header().empty() && !source.file->text().starts_with("# For lmp")) {
        table.note(
            fmt::format("read as LAMMPS's pairs of slot and task; for the reverse, give --columns {}=1,{}=2",
                        source.options.spelling("task"), source.options.spelling("slot")));
    }
    return read_slot_column(table, allocation);
}

SlotList read_cray(const PlacementSource& source, const Allocation& allocation) {
    SlotList ranks;
    std::vector<bool> is_listed(allocation.slot_count(), false);
    for (LineReader lines(*source.file); lines.next_row();) {
        const std::string_view first = lines.fields()[0];
        if (!ranks.empty() || has_digit(first) || starts_with_cell_error(first)) {
            append_ranks(lines, allocation.slot_count(), ranks, is_listed);
        }
    }
    if (const auto missing = std::find(is_listed.begin(), is_listed.end(), false) - is_listed.begin();
        missing < std::ssize(ranks)) {
        fail("{}: it lists {}, but not rank {}", source.file->name(), counted(std::ssize(ranks), "rank"),
             missing);
    }
    SlotList node_by_node(ranks.size()), slots(ranks.size());
    std::iota(node_by_node.begin(), node_by_node.end(), 0);
    std::ranges::stable_sort(node_by_node, {}, [&](int slot) { return allocation.node_of(slot); });
    for (std::size_t position = 0; position < ranks.size(); ++position) {
        slots[ranks[position]] = node_by_node[position];
    }
    return slots;
}

SlotList read_bgq(const PlacementSource& source, const Allocation& allocation) {
    in_context(source.file->name(), [&] { require_format_fits("bgq", allocation, 1); });
    std::map<std::vector<int>, int> node_at;
    for (int node = 0; node < allocation.node_count(); ++node) {
        node_at.emplace(allocation.network().coordinates(allocation.nodes()[node]), node);
    }
    std::vector<Role> roles;
    for (const char* axis : {"a", "b", "c", "d", "e", "t"}) {
        roles.push_back({axis, axis, "coord", static_cast<int>(roles.size()), Role::Need::own_name});
    }
    Table table(*source.file, source.options, with_task_roles(roles));
    return slot_of_each_task(table, [&] {
        std::vector<int> coordinates;
        for (const char* axis : {"a", "b", "c", "d", "e"}) {
            coordinates.push_back(
                int(table.whole_number(table.cell(*table.column(axis)), "a coordinate", 0, INT32_MAX)));
        }
        const auto found = node_at.find(coordinates);
        if (found == node_at.end()) {
            table.lines().fail("the job has no node at these coordinates");
        }
        const int node = found->second;
        return allocation.slot_at(node, int(table.whole_number(table.cell(*table.column("t")), "T", 0,
                                                               allocation.slots_on(node) - 1)));
    });
}
} // namespace topomgr
