#include "platforms/torus/site_table.hpp"

#include "platforms/cname.hpp"
#include "platforms/spec_names.hpp"
#include "platforms/torus/listed_nodes.hpp"
#include "topomgr/io/detail/hostlist_size.hpp"
#include "topomgr/io/detail/table.hpp"
#include "topomgr/io/hostlist.hpp"
#include "topomgr/limits.hpp"

#include <algorithm>

namespace topomgr {
namespace {
Table::Names name_columns() {
    return {"host", "hostname", "nid", "processorid", "name", "node", "nodename", "cname"};
}

/// The cells of one row that matter, wherever the file keeps them.
struct Record {
    std::string_view name;
    std::string_view nid;
    std::vector<std::string_view> coordinates;
    /// All of them, for a cname or the word "service".
    std::vector<std::string_view> cells;
};

class RowCollector {
public:
    RowCollector(const std::vector<Axis>& axes, bool gemini) : axes_(axes), gemini_(gemini) {}

    void add(const LineReader& lines, const Record& record) {
        if (std::ssize(rows) == limits::nodes) {
            lines.fail("too many nodes: the limit is {}", limits::nodes);
        }
        ListedNode& row = rows.emplace_back();
        row.line = lines.number();
        // A spreadsheet may have saved the nid 412 as 412.0.
        row.name = to_real(record.name) && !to_integer(record.name)
                       ? std::to_string(lines.whole_number(record.name, "a node's number"))
                       : std::string(record.name);
        if (in_context(lines.where(), [&] { return hostlist_size(row.name); }) != 1 ||
            expand_hostlist(row.name).front() != row.name) {
            lines.fail("expected one node's name, found {}", quoted(row.name));
        }
        row.nid = parse_nid(row.name);
        if (gemini_ && row.nid) {
            row.name = nid_host_name(*row.nid);
        }
        row.nid = row.nid ? row.nid : parse_nid(record.nid);
        for (const std::string_view cell : record.cells) {
            if (const auto cname = Cname::parse(cell)) {
                row.cname = cname->text();
            }
            row.compute = row.compute && lower_case(cell) != "service";
        }
        row.router = router_at(axes_, coordinates(lines, record));
    }

    std::vector<ListedNode> rows;

private:
    [[nodiscard]] std::vector<int> coordinates(const LineReader& lines, const Record& record) const {
        if (record.coordinates.size() < axes_.size()) {
            lines.fail("expected a node's name and {} coordinates, found {}", axes_.size(),
                       quoted(lines.line()));
        }
        std::vector<int> result;
        for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
            const std::int64_t value = lines.whole_number(record.coordinates[axis], "a coordinate");
            if (value >= axes_[axis].extent) {
                lines.fail("node {0} has {1}={2}, but the machine spans {1}=0..{3}; check --machine",
                           quoted(rows.back().name), lower_case(axes_[axis].name), value,
                           axes_[axis].extent - 1);
            }
            result.push_back(static_cast<int>(value));
        }
        return result;
    }

    const std::vector<Axis>& axes_;
    bool gemini_;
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

/// Every row must hold as many numbers as the first, or a damaged one would move later columns into its
/// place.
void read_leading_numbers(Table& table, RowCollector& collector) {
    std::vector<bool> is_whole;
    for (; table.has_row(); table.next_row()) {
        Record record;
        split_fields(table.lines().line(), record.cells);
        record.name = record.cells.empty() ? "" : record.cells.front();
        std::size_t numbers = 0;
        for (std::size_t column = 1; column < record.cells.size(); ++column) {
            if (!to_real(record.cells[column])) {
                continue;
            }
            if (collector.rows.empty()) {
                is_whole.push_back(to_whole_number(record.cells[column]).has_value());
            }
            if (numbers < is_whole.size() && is_whole[numbers]) {
                record.coordinates.push_back(record.cells[column]);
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

/// Cray's xtdb2proc writes a line of key=value pairs for each node.
void read_xtdb2proc(const TextFile& file, RowCollector& collector) {
    for (LineReader lines(file); lines.next_row();) {
        const auto value = [&](const std::string& key) {
            for (const std::string_view field : lines.fields()) {
                if (field.starts_with(key + "=")) {
                    return field.substr(key.size() + 1);
                }
            }
            lines.fail("this node has no {}", key);
        };
        const std::string cname = fmt::format("c{}-{}c{}s{}n{}", value("cab_position"), value("cab_row"),
                                              value("cage"), value("slot"), value("cpu"));
        collector.add(lines, {value("processor_id"),
                              {},
                              {value("x_coord"), value("y_coord"), value("z_coord")},
                              {cname, value("processor_type") == "'service'" ? "service" : ""}});
    }
}
} // namespace

std::unique_ptr<const NodeDirectory> read_site_table(const std::filesystem::path& path,
                                                     const std::vector<Axis>& axes, bool gemini) {
    const TextFile file(path);
    std::vector<Table::Names> axis_columns;
    for (const Axis& axis : axes) {
        const std::string name = lower_case(axis.name);
        axis_columns.push_back({name, name + "coord", "mesh" + name});
    }
    RowCollector collector(axes, gemini);
    if (file.text().find("x_coord=") != std::string_view::npos) {
        read_xtdb2proc(file, collector);
    } else if (Table table(file, axes.size() + 1); table.find_header(axis_columns)) {
        read_named_columns(table, axis_columns, collector);
    } else {
        read_leading_numbers(table, collector);
    }
    if (collector.rows.empty()) {
        fail("{}:1: no row has a node's name and {} coordinates", file.name(), axes.size());
    }
    if (gemini) {
        std::ranges::stable_sort(collector.rows, {}, &ListedNode::nid);
    }
    return make_listed_nodes(std::move(collector.rows), file.name(), gemini);
}
} // namespace topomgr
