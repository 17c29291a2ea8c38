// The placements that hold only numbers.
#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/placements/placement_formats.hpp"
#include "topomgr/io/placements/placement_readers.hpp"
#include "topomgr/io/text/table.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace topomgr {
namespace {
/// Positioned so that next_row() finds the first row of numbers, past any title.
LineReader at_numbers(const TextFile& file) {
    LineReader before(file);
    const auto is_data = [](std::string_view field) {
        return field.find_first_of("-0123456789") == 0 || to_whole_number(field) ||
               starts_with_cell_error(field);
    };
    for (LineReader lines = before; lines.next_row() && !is_data(lines.fields()[0]);) {
        before = lines;
    }
    return before;
}

/// Collects pairs of a position in the launcher's order and the rank that goes there.
class RankOrder {
public:
    RankOrder(const TextFile& file, const Allocation& allocation)
        : file_(&file), most_(allocation.slot_count()), position_of_rank_(most_, -1) {}

    [[nodiscard]] int count() const { return count_; }
    [[nodiscard]] int number(const LineReader& lines, std::string_view field, int low = 0) const {
        return static_cast<int>(lines.whole_number(field, "a rank", low, most_ - 1));
    }
    void add(const LineReader& lines, int position, int rank) {
        if (std::exchange(position_of_rank_[rank], position) >= 0) {
            lines.fail("rank {} is listed twice", rank);
        }
        ++count_;
    }
    [[nodiscard]] SlotList positions() const {
        const auto end = position_of_rank_.begin() + count_;
        if (const auto missing = std::find(position_of_rank_.begin(), end, -1); missing != end) {
            fail("{}: it lists {}, but not rank {}", file_->name(), counted(count_, "rank"),
                 missing - position_of_rank_.begin());
        }
        return {position_of_rank_.begin(), end};
    }

private:
    const TextFile* file_;
    int most_;
    SlotList position_of_rank_;
    int count_ = 0;
};

/// An empty cell between two ranks has lost one, and those after it would move up.
void require_no_gap(const LineReader& lines) {
    std::vector<std::string_view> cells;
    split_cells(lines.line(), delimiter_of(lines.line()), cells);
    const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
    if (const auto gap = std::find(first, cells.end(), ""); gap != cells.end()) {
        lines.fail("expected a rank in column {}, but it is empty", gap - cells.begin() + 1);
    }
}
} // namespace

SlotList read_slots(const TextFile& file, const Allocation& allocation) {
    if (LineReader first(file); first.next() && first.line().starts_with(slots_version_mark)) {
        const auto version =
            first.whole_number(trim(first.line().substr(slots_version_mark.size())), "a version");
        if (version != 1 && version != 2) {
            first.fail("this is version {} of the slots format, and this topomgr reads versions 1 and 2",
                       version);
        }
    }
    SlotList slots;
    for (LineReader lines = at_numbers(file); lines.next_row();) {
        if (lines.fields().size() != 1) {
            lines.fail("expected one slot number on each line, found {}; name another format as in cray:FILE",
                       lines.fields().size());
        }
        slots.push_back(int(lines.whole_number(lines.fields()[0], "a slot", 0, allocation.slot_count() - 1)));
    }
    return slots;
}

SlotList read_cray(const TextFile& file, const Allocation& allocation) {
    RankOrder ranks(file, allocation);
    for (LineReader lines = at_numbers(file); lines.next_row();) {
        require_no_gap(lines);
        for (const std::string_view field : lines.fields()) {
            const std::size_t dash = field.find('-', 1);
            const int first = ranks.number(lines, field.substr(0, dash));
            const int last = dash == field.npos ? first : ranks.number(lines, field.substr(dash + 1), first);
            for (int rank = first; rank <= last; ++rank) {
                ranks.add(lines, ranks.count(), rank);
            }
        }
    }
    SlotList node_by_node(ranks.count());
    std::iota(node_by_node.begin(), node_by_node.end(), 0);
    std::ranges::stable_sort(node_by_node, {}, [&](int slot) { return allocation.node_of(slot); });
    SlotList slots = ranks.positions();
    for (std::int32_t& slot : slots) {
        slot = node_by_node[slot];
    }
    return slots;
}

SlotList read_lammps(const TextFile& file, const Allocation& allocation) {
    RankOrder ranks(file, allocation);
    for (LineReader lines = at_numbers(file); lines.next_row();) {
        if (lines.fields().size() != 2) {
            lines.fail("expected the launcher's rank and the new one, found {}",
                       counted(std::ssize(lines.fields()), "field"));
        }
        ranks.add(lines, ranks.number(lines, lines.fields()[0]), ranks.number(lines, lines.fields()[1]));
    }
    return ranks.positions();
}

SlotList read_bgq(const TextFile& file, const Allocation& allocation) {
    in_context(file.name(), [&] { require_format_fits("bgq", allocation, 1); });
    std::map<std::vector<int>, int> node_at;
    for (int node = 0; node < allocation.node_count(); ++node) {
        node_at.emplace(allocation.network().coordinates(allocation.nodes()[node]), node);
    }
    SlotList slots;
    std::vector<int> coordinates(allocation.network().axes().size());
    for (LineReader lines = at_numbers(file); lines.next_row();) {
        if (lines.fields().size() <= coordinates.size()) {
            lines.fail("expected A B C D E T, found {}", counted(std::ssize(lines.fields()), "field"));
        }
        for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
            coordinates[axis] = int(lines.whole_number(lines.fields()[axis], "a coordinate", 0, INT32_MAX));
        }
        const auto found = node_at.find(coordinates);
        if (found == node_at.end()) {
            lines.fail("the job has no node at these coordinates");
        }
        const auto place = lines.whole_number(lines.fields()[coordinates.size()], "T", 0,
                                              allocation.slots_on(found->second) - 1);
        slots.push_back(allocation.slot_at(found->second, static_cast<int>(place)));
    }
    return slots;
}
} // namespace topomgr
