#include "topomgr/detail/buckets.hpp"
#include "topomgr/detail/checked.hpp"
#include "topomgr/detail/strings.hpp"
#include "topomgr/io/detail/allocation_file.hpp"
#include "topomgr/io/detail/placement_hosts.hpp"
#include "topomgr/io/detail/rankfile.hpp"
#include "topomgr/io/placement_file.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace topomgr {
namespace {
using Slots = std::vector<std::int32_t>;

bool is_number(std::string_view text) {
    return to_whole_number(text).has_value();
}

/// Positioned so that next_row() finds the first row of numbers, past any title.
LineReader at_numbers(const TextFile& file) {
    LineReader before(file);
    for (LineReader lines = before; lines.next_row() && lines.fields()[0].find_first_of("-0123456789") != 0 &&
                                    !is_number(lines.fields()[0]);) {
        before = lines;
    }
    return before;
}

std::string format_of(const TextFile& file) {
    LineReader first(file);
    if (!first.next_row()) {
        first.fail("no tasks in this file");
    }
    const std::string_view head = file.text().substr(0, first.line().data() - file.text().data());
    if (is_rankfile_line(first.line())) {
        return "rankfile";
    }
    if (head.find("MPICH_RANK_ORDER") != head.npos || file.name().ends_with("MPICH_RANK_ORDER")) {
        return "cray";
    }
    if (const std::string title = lower_case(first.fields()[0]); title == "slot" || title == "slots") {
        return "slots";
    }
    const auto is_range = [](std::string_view field) {
        const std::size_t dash = field.find('-', 1);
        return is_number(field.substr(0, dash)) && (dash == field.npos || is_number(field.substr(dash + 1)));
    };
    const std::vector<std::string_view>& fields = first.fields();
    constexpr std::size_t bgq_fields = 6;
    const std::span numbers(fields.data(), std::min(fields.size(), bgq_fields));
    if (head.starts_with("# hostfile") || !std::ranges::all_of(numbers, is_range)) {
        return "hostfile";
    }
    const std::string_view row(fields.front().data(), numbers.back().data());
    if (row.find_first_of(",;") != row.npos || !std::ranges::all_of(numbers, is_number)) {
        return "cray";
    }
    return fields.size() >= bgq_fields ? "bgq" : fields.size() == 2 ? "lammps" : "slots";
}

/// A placement file and its format.
struct Source {
    std::filesystem::path path;
    std::string format;
    bool format_is_given = false;

    explicit Source(const std::filesystem::path& given) : path(given) {
        std::error_code absent;
        for (const std::string& name : placement_formats()) {
            if (given.native().starts_with(name + ":") && !std::filesystem::exists(given, absent)) {
                path = given.native().substr(name.size() + 1);
                format = name;
                format_is_given = true;
            }
        }
    }

    TextFile open() {
        TextFile file(path);
        format = format_is_given ? format : format_of(file);
        return file;
    }
    /// A pipe must be left for read_placement().
    [[nodiscard]] bool can_be_read_again() const {
        std::error_code absent;
        return std::filesystem::is_regular_file(path, absent);
    }
};

Slots read_slots(const TextFile& file, const Allocation& allocation) {
    Slots slots;
    for (LineReader lines = at_numbers(file); lines.next_row();) {
        if (lines.fields().size() != 1) {
            lines.fail("expected one slot number on each line, found {} fields", lines.fields().size());
        }
        slots.push_back(int(lines.whole_number(lines.fields()[0], "a slot", 0, allocation.slot_count() - 1)));
    }
    return slots;
}

/// The node of each rank, from anything with its host's name and line.
template <class Ranks, class Name>
Slots nodes_of_ranks(const Ranks& ranks, Name name_of, const std::string& file,
                     const Allocation& allocation) {
    std::unordered_map<NodeId, int> position;
    std::unordered_map<std::string, int> by_name;
    for (int node = 0; node < allocation.node_count(); ++node) {
        position.emplace(allocation.nodes()[node], node);
        by_name.emplace(allocation.host(node), node);
        by_name.emplace(fmt::format("+n{}", node), node);
    }
    const bool shares_slots = std::ssize(ranks) > allocation.slot_count();
    std::vector<int> held(allocation.node_count(), 0);
    Slots nodes;
    for (const auto& rank : ranks) {
        const std::string& name = rank.*name_of;
        try {
            if (!by_name.contains(name)) {
                const auto found = position.find(allocation.network().node(name));
                if (found == position.end()) {
                    fail("{} is not one of the job's nodes", quoted(name));
                }
                by_name.emplace(name, found->second);
            }
            const int node = nodes.emplace_back(by_name[name]);
            if (++held[node] > allocation.slots_on(node) && !shares_slots) {
                fail("{} has more ranks than its {} slots; raise --ppn", quoted(name),
                     allocation.slots_on(node));
            }
        } catch (const InputError& error) {
            fail("{}:{}: {}", file, rank.line, error.what());
        }
    }
    return nodes;
}

Slots read_hostfile(const TextFile& file, const Allocation& allocation) {
    Slots slots =
        nodes_of_ranks(read_allocation_file(file.name()), &HostMention::name, file.name(), allocation);
    std::vector<int> held(allocation.node_count(), 0);
    for (std::int32_t& slot : slots) {
        slot = allocation.slot_at(slot, held[slot]++ % allocation.slots_on(slot));
    }
    return slots;
}

Binding binding_of(const RankLine& rank, const NodeLayout& layout, const TextFile& file) {
    return in_context(fmt::format("{}:{}", file.name(), rank.line), [&] { return rank.binding(layout); });
}

/// The places on one node whose cores are those of these ranks; empty unless each rank has one. Without a
/// layout, a place is taken for the core of its number.
std::vector<int> matching_places(const std::vector<RankLine>& all, std::span<const std::int32_t> ranks,
                                 int node, const Allocation& allocation, const TextFile& file) {
    const BoundNode* inside = allocation.inside(node);
    std::multimap<std::vector<int>, int> free_places;
    for (int place = 0; place < allocation.slots_on(node); ++place) {
        free_places.emplace(inside != nullptr ? inside->bindings[place].cores : std::vector{place}, place);
    }
    std::vector<int> places;
    for (const int rank : ranks) {
        const RankLine::Cores& first = all[rank].parts.front();
        const auto key = inside != nullptr ? binding_of(all[rank], *inside->layout, file).cores
                         : first.package || first.numbers.empty() ? std::vector<int>{}
                                                                  : std::vector{first.numbers.front()};
        const auto found = free_places.lower_bound(key);
        if (found == free_places.end() || found->first != key) {
            return {};
        }
        places.push_back(found->second);
        if (std::ssize(all) <= allocation.slot_count()) {
            free_places.erase(found);
        }
    }
    return places;
}

/// Ranks whose cores are not those of the node's slots take the slots in the order of their cores.
Slots place_ranks(const std::vector<RankLine>& all, const TextFile& file, const Allocation& allocation) {
    const Buckets ranks_on(nodes_of_ranks(all, &RankLine::host, file.name(), allocation),
                           allocation.node_count());
    Slots slots(all.size());
    for (int node = 0; node < allocation.node_count(); ++node) {
        std::vector<std::int32_t> ranks(ranks_on[node].begin(), ranks_on[node].end());
        const std::vector<int> places = matching_places(all, ranks, node, allocation, file);
        if (places.empty()) {
            std::ranges::stable_sort(ranks, [&](int a, int b) { return all[a].parts < all[b].parts; });
        }
        for (int index = 0; index < std::ssize(ranks); ++index) {
            slots[ranks[index]] =
                allocation.slot_at(node, places.empty() ? index % allocation.slots_on(node) : places[index]);
        }
    }
    return slots;
}

/// Collects pairs of a position in the launcher's order and the rank that goes there.
class Renumbering {
public:
    Renumbering(const TextFile& file, const Allocation& allocation)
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
    [[nodiscard]] Slots positions() const {
        const auto end = position_of_rank_.begin() + count_;
        if (const auto missing = std::find(position_of_rank_.begin(), end, -1); missing != end) {
            fail("{}: it lists {} ranks, but not rank {}", file_->name(), count_,
                 missing - position_of_rank_.begin());
        }
        return {position_of_rank_.begin(), end};
    }

private:
    const TextFile* file_;
    int most_;
    Slots position_of_rank_;
    int count_ = 0;
};

Slots read_cray(const TextFile& file, const Allocation& allocation) {
    Renumbering ranks(file, allocation);
    for (LineReader lines = at_numbers(file); lines.next_row();) {
        for (const std::string_view field : lines.fields()) {
            const std::size_t dash = field.find('-', 1);
            const int first = ranks.number(lines, field.substr(0, dash));
            const int last = dash == field.npos ? first : ranks.number(lines, field.substr(dash + 1), first);
            for (int rank = first; rank <= last; ++rank) {
                ranks.add(lines, ranks.count(), rank);
            }
        }
    }
    Slots node_by_node(ranks.count());
    std::iota(node_by_node.begin(), node_by_node.end(), 0);
    std::ranges::stable_sort(node_by_node, {}, [&](int slot) { return allocation.node_of(slot); });
    Slots slots = ranks.positions();
    for (std::int32_t& slot : slots) {
        slot = node_by_node[slot];
    }
    return slots;
}

Slots read_lammps(const TextFile& file, const Allocation& allocation) {
    Renumbering ranks(file, allocation);
    for (LineReader lines = at_numbers(file); lines.next_row();) {
        if (lines.fields().size() != 2) {
            lines.fail("expected the launcher's rank and the new one, found {} fields",
                       lines.fields().size());
        }
        ranks.add(lines, ranks.number(lines, lines.fields()[0]), ranks.number(lines, lines.fields()[1]));
    }
    return ranks.positions();
}

Slots read_bgq(const TextFile& file, const Allocation& allocation) {
    in_context(file.name(), [&] { require_format_fits("bgq", allocation, 1); });
    std::map<std::vector<int>, int> node_at;
    for (int node = 0; node < allocation.node_count(); ++node) {
        node_at.emplace(allocation.network().coordinates(allocation.nodes()[node]), node);
    }
    Slots slots;
    std::vector<int> coordinates(allocation.network().axes().size());
    for (LineReader lines = at_numbers(file); lines.next_row();) {
        if (lines.fields().size() <= coordinates.size()) {
            lines.fail("expected A B C D E T, found {} fields", lines.fields().size());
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

Mapping read_as(std::string_view format, const TextFile& file, const Allocation& allocation) {
    Slots slots = format == "slots"      ? read_slots(file, allocation)
                  : format == "hostfile" ? read_hostfile(file, allocation)
                  : format == "cray"     ? read_cray(file, allocation)
                  : format == "lammps"   ? read_lammps(file, allocation)
                  : format == "bgq"      ? read_bgq(file, allocation)
                                         : place_ranks(read_rankfile(file), file, allocation);
    const std::vector<std::int64_t> weightless(slots.size(), 0);
    return in_context(file.name(),
                      [&] { return Mapping(std::move(slots), allocation.slot_count(), weightless); });
}
} // namespace

Mapping read_placement(const std::filesystem::path& path, const Allocation& allocation) {
    Source source(path);
    const TextFile file = source.open();
    try {
        return read_as(source.format, file, allocation);
    } catch (const InputError& as_slots) {
        if (source.format != "slots" || source.format_is_given) {
            throw;
        }
        try {
            return read_as("hostfile", file, allocation); // a spec's hosts are numbers too
        } catch (const InputError&) {
            throw as_slots;
        }
    }
}

std::vector<std::string> read_placement_hosts(const std::filesystem::path& path) {
    Source source(path);
    std::vector<std::string> hosts;
    if (!source.can_be_read_again()) {
        return hosts;
    }
    if (const TextFile file = source.open(); source.format == "hostfile") {
        for (HostMention& mention : read_allocation_file(file.name())) {
            hosts.push_back(std::move(mention.name));
        }
    } else if (source.format == "rankfile") {
        for (RankLine& rank : read_rankfile(file)) {
            if (rank.host.starts_with("+n")) {
                return {};
            }
            hosts.push_back(std::move(rank.host));
        }
    }
    return hosts;
}

Allocation with_placement_cores(const std::filesystem::path& path, const Allocation& allocation) {
    Source source(path);
    if (allocation.inside(0) == nullptr || !source.can_be_read_again()) {
        return allocation;
    }
    const TextFile file = source.open();
    if (source.format != "rankfile") {
        return allocation;
    }
    const std::vector<RankLine> ranks = read_rankfile(file);
    const Slots slots = place_ranks(ranks, file, allocation);
    std::vector<std::shared_ptr<BoundNode>> nodes(allocation.node_count());
    for (int node = 0; node < allocation.node_count(); ++node) {
        if (const BoundNode* inside = allocation.inside(node)) {
            nodes[node] = std::make_shared<BoundNode>(*inside);
        }
    }
    bool changed = false;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        if (BoundNode* node = nodes[allocation.node_of(slots[rank])].get()) {
            Binding& binding = node->bindings[allocation.place_of(slots[rank])];
            Binding given = binding_of(ranks[rank], *node->layout, file);
            if (given.cores != binding.cores || ranks[rank].physical) {
                binding.cores = std::move(given.cores);
                binding.cpus = std::move(given.cpus);
                changed = true;
            }
        }
    }
    return changed ? allocation.with_insides({nodes.begin(), nodes.end()}) : allocation;
}
} // namespace topomgr
