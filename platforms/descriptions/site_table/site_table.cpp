#include "platforms/descriptions/site_table/site_table.hpp"

#include "platforms/descriptions/cray/cray_files.hpp"
#include "platforms/networks/base/spec_names.hpp"
#include "platforms/networks/gemini/cname.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/names.hpp"
#include "topomgr/support/plural.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace topomgr {
namespace {
/// The node, each axis, the nid, and an axis that the machine lacks.
std::vector<Role> site_roles(const std::vector<Axis>& axes) {
    constexpr std::string_view affixes = "coord coords coordinate mesh torus pos position router gemini dim";
    std::vector<Role> roles{{"host", "host hostname nid processorid name node nodename cname id", "name id",
                             0, Role::Need::any_name}};
    for (const Axis& axis : axes) {
        roles.push_back({lower_case(axis.name), lower_case(axis.name), affixes,
                         static_cast<int>(roles.size()), Role::Need::own_name});
    }
    roles.push_back({"nid", "nid"});
    roles.push_back(
        {"extra", axes.size() < 3 ? lower_case(axis_name(axes.size(), axes.size() + 1)) : "", affixes});
    return roles;
}

struct Row {
    SiteNode node;
    std::int64_t line;
};

class RowCollector {
public:
    RowCollector(const std::vector<Axis>& axes, bool gemini) : axes_(axes), gemini_(gemini) {}

    /// Any other cell of the row may be a cname or the word "service".
    void add(const Table& table, std::string_view name, std::string_view nid, const Cells& coordinates) {
        const LineReader& lines = table.lines();
        // A spreadsheet may have saved the nid 412 as 412.0.
        const auto without_decimals = [&](std::string_view cell) {
            return number_in(cell) && !to_integer(cell)
                       ? std::to_string(table.whole_number(cell, "a node's number"))
                       : std::string(cell);
        };
        SiteNode node;
        node.name = without_decimals(name);
        if (!is_host_name(node.name)) {
            lines.fail("expected one node's name, in letters, digits and .-_:+@; found {}",
                       quoted(node.name));
        }
        node.nid = parse_nid(without_decimals(nid));
        if (!node.nid && !nid.empty()) {
            lines.fail("expected a nid, found {}", quoted(nid));
        }
        Cells words;
        split_fields(lines.line(), words);
        for (const std::string_view word : words) {
            if (const auto cname = Cname::parse(word)) {
                node.location = cname->text();
            }
            node.compute = node.compute && lower_case(word) != "service";
        }
        for (const std::string_view cell : coordinates) {
            node.coordinates.push_back(int(table.whole_number(cell, "a coordinate", 0, INT32_MAX)));
        }
        add_node(lines, std::move(node));
    }

    void add_node(const LineReader& lines, SiteNode node) {
        if (std::ssize(rows) == limits::nodes) {
            lines.fail("too many nodes: the limit is {}", limits::nodes);
        }
        if (node.coordinates.size() != axes_.size()) {
            lines.fail("this node has {} coordinates, but the machine has {} axes", node.coordinates.size(),
                       axes_.size());
        }
        if (const auto nid = parse_nid(node.name)) {
            node.name = gemini_ ? nid_host_name(*nid) : node.name;
            node.nid.reset();
        }
        for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
            if (node.coordinates[axis] >= axes_[axis].extent) {
                lines.fail("node {0} has {1}={2}, but the machine spans {1}=0..{3}; check --machine",
                           quoted(node.name), lower_case(axes_[axis].name), node.coordinates[axis],
                           axes_[axis].extent - 1);
            }
        }
        for (const std::string& name :
             {node.name, node.location, node.nid ? std::to_string(*node.nid) : ""}) {
            const auto nid = parse_nid(name);
            const auto first =
                line_of_name_.emplace(nid ? std::to_string(*nid) : lower_case(name), lines.number()).first;
            if (!name.empty() && first->second != lines.number()) {
                lines.fail("{} is on line {} too", quoted(name), first->second);
            }
        }
        rows.push_back({std::move(node), lines.number()});
    }

    std::vector<Row> rows;

private:
    const std::vector<Axis>& axes_;
    bool gemini_;
    std::unordered_map<std::string, std::int64_t> line_of_name_;
};

void read_named_columns(Table& table, const std::vector<Axis>& axes, RowCollector& collector) {
    if (const auto extra = table.column("extra"); extra && table.options()["x"].empty()) {
        table.lines().fail("the table has a column {}, but the machine has no {} axis; check --machine",
                           table.name_of(*extra), axis_name(axes.size(), axes.size() + 1));
    }
    table.settle();
    table.for_each_row([&](std::size_t /*row*/) {
        Cells coordinates;
        for (const Axis& axis : axes) {
            coordinates.push_back(table.cell(*table.column(lower_case(axis.name))));
        }
        collector.add(table, table.cell(*table.column("host")),
                      table.cell(table.column("nid").value_or(SIZE_MAX)), coordinates);
    });
}

/// Every row must hold as many numbers as the first, or a damaged one would move later columns into its
/// place.
void read_leading_numbers(Table& table, std::size_t axes, RowCollector& collector) {
    table.require_no_doubt();
    if (table.numbers_rows(0) && has_digit(table.cell(1)) && is_host_name(table.cell(1)) &&
        !number_in(table.cell(1)) && !Cname::parse(table.cell(1))) {
        table.refuse("the first column could hold row numbers or the nodes");
    }
    const auto is_number = [](std::string_view cell) { return number_in(cell).has_value(); };
    // A row may mix its separators, as "n1 1,2,3" does.
    const bool is_mixed =
        std::size_t(std::count_if(table.cells().begin() + 1, table.cells().end(), is_number)) < axes;
    std::vector<bool> is_whole;
    for (; table.has_row(); table.next_row()) {
        Cells words = table.cells(), numbers, coordinates;
        if (is_mixed) {
            split_fields(table.lines().line(), words);
            words.resize(std::max<std::size_t>(words.size(), 1));
        }
        std::copy_if(words.begin() + 1, words.end(), std::back_inserter(numbers), is_number);
        for (std::size_t at = 0; at < numbers.size(); ++at) {
            if (collector.rows.empty()) {
                is_whole.push_back(std::fmod(*number_in(numbers[at]), 1) == 0);
            }
            coordinates.insert(coordinates.end(), at < is_whole.size() && is_whole[at] ? 1 : 0, numbers[at]);
        }
        if (coordinates.size() < axes) {
            table.lines().fail("expected a node's name and {} coordinates, found {}", axes,
                               quoted(table.lines().line()));
        }
        if (numbers.size() != is_whole.size()) {
            table.lines().fail("{} numbers follow the name, but {} on line {}; name the columns in a header",
                               numbers.size(), is_whole.size(), collector.rows.front().line);
        }
        coordinates.resize(axes);
        const auto is_gap = [&](std::string_view word) {
            return word.empty() && word.data() > coordinates.front().data() &&
                   word.data() < coordinates.back().data();
        };
        if (std::ranges::any_of(words, is_gap)) {
            table.lines().fail("a cell among the coordinates is empty; name the columns in a header");
        }
        collector.add(table, words[0], "", coordinates);
    }
    if (is_whole.size() > axes) {
        table.note(fmt::format("took the first {} after each name for its coordinates",
                               counted(axes, "whole number")));
    }
}

void read_rows(const TextFile& file, const TableOptions& options, const std::vector<Axis>& axes,
               RowCollector& collector) {
    Table table(file, options, site_roles(axes));
    const LineReader top = table.lines();
    // A line of counts starts with the number of nodes.
    const bool has_counts =
        table.header().empty() && table.cells().size() <= axes.size() && table.has_row() &&
        std::ranges::all_of(table.cells(), [](auto cell) { return to_integer(cell).has_value(); });
    const std::int64_t promised = has_counts ? *to_integer(table.cell(0)) : 0;
    if (has_counts) {
        table.next_row();
    }
    if (table.has_row() && (!table.header().empty() || table.column(lower_case(axes[0].name)))) {
        read_named_columns(table, axes, collector);
    } else if (table.has_row()) {
        read_leading_numbers(table, axes.size(), collector);
    }
    if (std::ssize(collector.rows) < promised) {
        top.fail("this promises {}, but there are {}; is the file cut short?", counted(promised, "node"),
                 collector.rows.size());
    }
    table.report();
}

std::optional<int> nid_of(const Row& row) {
    return row.node.nid ? row.node.nid : parse_nid(without_domain(row.node.name));
}

/// On a Gemini a node's own name gives its port, so that it does not depend on whether its partner is listed.
void assign_ports(std::vector<Row>& rows, const std::vector<Axis>& axes, bool gemini,
                  const std::string& file) {
    std::unordered_map<std::size_t, std::vector<const SiteNode*>> nodes_in_cell;
    for (Row& row : rows) {
        SiteNode& node = row.node;
        std::vector<const SiteNode*>& sharers = nodes_in_cell[cell_of(axes, node.coordinates, node.name)];
        if (!gemini) {
            node.port = static_cast<int>(sharers.size());
        } else if (sharers.empty()) {
            const auto cname = Cname::parse(node.location);
            node.port = (cname ? cname->node : nid_of(row).value_or(0)) % 2;
        } else if (sharers.size() == 1) {
            node.port = 1 - sharers[0]->port;
        } else {
            fail("{}:{}: {} is a third node on one Gemini, after {} and {}", file, row.line,
                 quoted(node.name), quoted(sharers[0]->name), quoted(sharers[1]->name));
        }
        sharers.push_back(&node);
    }
}

bool is_xtdb2proc(const TextFile& file) {
    for (LineReader lines(file); lines.next();) {
        if (is_xtdb2proc_line(lines.line())) {
            return true;
        }
    }
    return false;
}
} // namespace

std::vector<SiteNode> read_site_table(const TextFile& file, const TableOptions& options,
                                      const std::vector<Axis>& axes, bool gemini) {
    RowCollector collector(axes, gemini);
    if (is_xtdb2proc(file)) {
        for_each_xtdb2proc_node(file, [&](SiteNode node, const LineReader& lines) {
            collector.add_node(lines, std::move(node));
        });
    } else {
        read_rows(file, options, axes, collector);
    }
    std::vector<Row>& rows = collector.rows;
    if (rows.empty()) {
        fail("{}:1: no row has a node's name and {} coordinates", file.name(), axes.size());
    }
    if (gemini) {
        std::ranges::stable_sort(rows, {}, nid_of);
    }
    assign_ports(rows, axes, gemini, file.name());
    std::vector<SiteNode> nodes(rows.size());
    std::ranges::transform(rows, nodes.begin(), [](Row& row) { return std::move(row.node); });
    return nodes;
}
} // namespace topomgr
