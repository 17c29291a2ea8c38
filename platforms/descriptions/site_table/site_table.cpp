#include "platforms/descriptions/site_table/site_table.hpp"

#include "platforms/descriptions/cray/cray_files.hpp"
#include "platforms/networks/base/spec_names.hpp"
#include "platforms/networks/gemini/cname.hpp"
#include "topomgr/io/text/table.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/names.hpp"

#include <algorithm>
#include <unordered_map>

namespace topomgr {
namespace {
Table::Names name_columns() {
    return {"host", "hostname", "nid", "processorid", "name", "node", "nodename", "cname"};
}

Table::Names columns_of_axis(std::string_view axis) {
    const std::string name = lower_case(axis);
    return {name, name + "coord", "coord" + name, "mesh" + name};
}

/// The cells of one row that matter, wherever the file keeps them.
struct Record {
    std::string_view name;
    std::string_view nid;
    std::vector<std::string_view> coordinates;
    /// All of them, for a cname or the word "service".
    std::vector<std::string_view> cells;
};

struct Row {
    SiteNode node;
    std::int64_t line;
};

class RowCollector {
public:
    RowCollector(const std::vector<Axis>& axes, bool gemini) : axes_(axes), gemini_(gemini) {}

    void add(const LineReader& lines, const Record& record) {
        SiteNode node;
        // A spreadsheet may have saved the nid 412 as 412.0.
        const auto without_decimals = [&](std::string_view cell) {
            return to_real(cell) && !to_integer(cell)
                       ? std::to_string(lines.whole_number(cell, "a node's number"))
                       : std::string(cell);
        };
        node.name = without_decimals(record.name);
        if (is_total(node.name)) {
            lines.fail("this looks like a row of totals, and not a node; remove it");
        }
        if (!is_host_name(node.name)) {
            lines.fail("expected one node's name, in letters, digits and .-_:+@; found {}",
                       quoted(node.name));
        }
        node.nid = parse_nid(without_decimals(record.nid));
        if (!node.nid && !record.nid.empty() && record.nid != record.name) {
            lines.fail("expected a nid, found {}", quoted(record.nid));
        }
        for (const std::string_view cell : record.cells) {
            if (const auto cname = Cname::parse(cell)) {
                node.location = cname->text();
            }
            node.compute = node.compute && lower_case(cell) != "service";
        }
        if (record.coordinates.size() < axes_.size()) {
            lines.fail("expected a node's name and {} coordinates, found {}", axes_.size(),
                       quoted(lines.line()));
        }
        for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
            node.coordinates.push_back(
                static_cast<int>(lines.whole_number(record.coordinates[axis], "a coordinate", 0, INT32_MAX)));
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

void read_named_columns(Table& table, const std::vector<Table::Names>& axis_columns,
                        RowCollector& collector) {
    std::vector<std::size_t> columns;
    for (const Table::Names& names : axis_columns) {
        columns.push_back(*table.column(names));
    }
    std::size_t first_other = table.has_index_column() && table.width() > columns.size() + 1 ? 1 : 0;
    while (std::ranges::count(columns, first_other) > 0) {
        ++first_other;
    }
    const std::size_t name = table.column(name_columns()).value_or(first_other);
    const std::size_t nid = table.column({"nid"}).value_or(name);
    for (; table.has_row(); table.next_row()) {
        table.require_width();
        Record record{table.cell(name), table.cell(nid), {}, table.cells()};
        for (const std::size_t column : columns) {
            record.coordinates.push_back(table.cell(column));
        }
        collector.add(table.lines(), record);
    }
}

/// A row may mix its separators, as "n1 1,2,3" does. Otherwise a cell with words in it stays whole: the
/// number in "rack 7" is no coordinate, and "a b" in quotes is not the node a.
std::vector<std::string_view> words_of_row(const Table& table) {
    const std::string_view line = table.lines().line();
    std::vector<std::string_view> cells = table.cells(), words, parts;
    if (delimiter_of(line) == ' ' && line.find('\t') != line.npos) {
        split_cells(line, '\t', cells);
    }
    bool is_mixed = false;
    for (const std::string_view& cell : cells) {
        split_fields(cell, parts);
        const bool is_first = words.empty();
        const bool is_quoted_name = trim(line).starts_with('"') && cell.find('"') == cell.npos;
        const auto numbers =
            std::ranges::count_if(parts, [](auto part) { return to_real(part).has_value(); });
        if (parts.size() > 1 && (is_first ? is_quoted_name : !is_mixed && numbers < 2)) {
            if (is_first || !to_real(parts.front())) {
                parts = {cell};
            } else if (&cell != &cells.back()) {
                table.lines().fail("{} could be a coordinate or a note; name the columns in a header",
                                   quoted(cell));
            }
        }
        is_mixed = is_first ? parts.size() > 1 : is_mixed;
        words.insert(words.end(), parts.begin(), parts.end());
    }
    return words;
}

/// Moves past pandas' header "0,1,2,3" above rows of names, and refuses a first column of row numbers.
void pass_data_frame_labels(Table& table) {
    Table below = table;
    below.next_row();
    bool counts_up = below.has_row() && !to_real(below.cell(0));
    for (std::size_t column = 0; column < table.cells().size(); ++column) {
        counts_up = counts_up && to_integer(table.cell(column)) == static_cast<std::int64_t>(column);
    }
    if (counts_up) {
        table = below;
        return;
    }
    table.find_any_header();
    if (table.has_index_column() && to_integer(table.cell(0)) && !to_real(table.cell(1))) {
        table.lines().fail("the first column could hold row numbers or the nodes; name the columns in a "
                           "header such as 'host,x,y,z'");
    }
}

/// Every row must hold as many numbers as the first, or a damaged one would move later columns into its
/// place.
void read_leading_numbers(Table& table, RowCollector& collector) {
    std::vector<bool> is_whole;
    for (; table.has_row(); table.next_row()) {
        Record record;
        split_fields(table.lines().line(), record.cells);
        const std::vector<std::string_view> words = words_of_row(table);
        record.name = words.empty() ? "" : words.front();
        std::size_t numbers = 0;
        for (std::size_t column = 1; column < words.size(); ++column) {
            if (!to_real(words[column])) {
                continue;
            }
            if (collector.rows.empty()) {
                is_whole.push_back(to_whole_number(words[column]).has_value());
            }
            if (numbers < is_whole.size() && is_whole[numbers]) {
                record.coordinates.push_back(words[column]);
            }
            ++numbers;
        }
        collector.add(table.lines(), record);
        if (numbers != is_whole.size()) {
            table.lines().fail("{} numbers follow the name, but {} on line {}; name the columns in a header",
                               numbers, is_whole.size(), collector.rows.front().line);
        }
    }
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

std::vector<SiteNode> read_site_table(const std::filesystem::path& path, const std::vector<Axis>& axes,
                                      bool gemini) {
    const TextFile file(path);
    std::vector<Table::Names> axis_columns;
    for (const Axis& axis : axes) {
        axis_columns.push_back(columns_of_axis(axis.name));
    }
    RowCollector collector(axes, gemini);
    if (is_xtdb2proc(file)) {
        for_each_xtdb2proc_node(file, [&](SiteNode node, const LineReader& lines) {
            collector.add_node(lines, std::move(node));
        });
    } else if (Table table(file, axes.size() + 1); table.find_header(axis_columns)) {
        if (const std::string next = axis_name(axes.size(), axes.size() + 1);
            axes.size() < 3 && table.column(columns_of_axis(next))) {
            table.lines().fail(
                "the table has a column for {0}, but the machine has no {0} axis; check --machine", next);
        }
        read_named_columns(table, axis_columns, collector);
    } else {
        pass_data_frame_labels(table);
        read_leading_numbers(table, collector);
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
