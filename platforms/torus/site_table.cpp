#include "platforms/torus/site_table.hpp"

#include "platforms/cname.hpp"
#include "platforms/spec_names.hpp"
#include "topomgr/io/detail/text_file.hpp"
#include "topomgr/io/hostlist.hpp"
#include "topomgr/limits.hpp"

#include <algorithm>
#include <unordered_map>

namespace topomgr {
namespace {
struct Row {
    std::string name;
    std::string cname;
    std::optional<int> nid;
    bool compute = true;
    int router = 0;
    int port = 0;
    std::int64_t line = 0;
};

/// One spelling for all the ways to write a name.
std::string lookup_key(std::string_view name) {
    if (const auto nid = parse_nid(name)) {
        return std::to_string(*nid);
    }
    const auto cname = Cname::parse(name);
    return cname ? cname->text() : lower_case(name);
}

class SiteTable final : public NodeDirectory {
public:
    SiteTable(std::vector<Row> rows, const std::string& file, bool gemini)
        : rows_(std::move(rows)), ports_(gemini ? 2 : 1) {
        std::unordered_map<int, std::vector<int>> nodes_of_router;
        for (int node = 0; node < count(); ++node) {
            Row& row = rows_[node];
            for (const std::string& name : {row.name, row.cname}) {
                const int holder = name.empty() ? node : index_.emplace(lookup_key(name), node).first->second;
                if (holder != node) {
                    fail("{}:{}: {} is on line {} too", file, row.line, quoted(name), rows_[holder].line);
                }
            }
            std::vector<int>& sharers = nodes_of_router[row.router];
            row.port = gemini && sharers.size() == 1 ? 1 - rows_[sharers[0]].port
                       : gemini && sharers.empty()   ? gemini_port(row)
                                                     : static_cast<int>(sharers.size());
            if (gemini && row.port > 1) {
                fail("{}:{}: {} is a third node on one Gemini, after {} and {}", file, row.line,
                     quoted(row.name), quoted(rows_[sharers[0]].name), quoted(rows_[sharers[1]].name));
            }
            sharers.push_back(node);
            ports_ = std::max(ports_, row.port + 1);
        }
    }

    [[nodiscard]] int count() const override { return static_cast<int>(rows_.size()); }
    [[nodiscard]] std::string name(int node) const override { return rows_[node].name; }
    [[nodiscard]] std::string location(int node) const override { return rows_[node].cname; }
    [[nodiscard]] std::optional<int> find(std::string_view name) const override {
        const auto found = index_.find(lookup_key(name));
        return found == index_.end() ? std::nullopt : std::optional(found->second);
    }
    [[nodiscard]] bool is_compute(int node) const override { return rows_[node].compute; }
    [[nodiscard]] int router(int node) const override { return rows_[node].router; }
    [[nodiscard]] int port(int node) const override { return rows_[node].port; }
    [[nodiscard]] int port_count() const override { return ports_; }

private:
    /// From the node's own name, so that it does not depend on whether the table lists its partner.
    static int gemini_port(const Row& row) {
        const auto cname = Cname::parse(row.cname);
        return (cname ? cname->node : row.nid.value_or(0)) % 2;
    }

    std::vector<Row> rows_;
    std::unordered_map<std::string, int> index_;
    int ports_;
};

struct Header {
    std::size_t name = 0;
    std::vector<std::size_t> coordinates;
};

/// Empty unless the row names a column for every axis.
std::optional<Header> parse_header(std::string_view line, const std::vector<Axis>& axes) {
    std::string spaced = lower_case(line);
    std::replace_if(
        spaced.begin(), spaced.end(), [](char c) { return is_separator(c) || starts_comment(c); }, ' ');
    std::vector<std::string_view> columns = split(spaced, ' ');
    std::erase(columns, "");
    const auto column_of = [&](std::string_view name) -> std::size_t {
        return std::find(columns.begin(), columns.end(), name) - columns.begin();
    };
    Header header;
    for (const Axis& axis : axes) {
        const std::string name = lower_case(axis.name);
        header.coordinates.push_back(
            std::min({column_of(name), column_of(name + "_coord"), column_of("mesh_" + name)}));
        if (header.coordinates.back() == columns.size()) {
            return std::nullopt;
        }
    }
    for (const char* name :
         {"host", "hostname", "nid", "processor_id", "name", "node", "nodename", "cname"}) {
        if (column_of(name) < columns.size()) {
            header.name = column_of(name);
            return header;
        }
    }
    while (std::count(header.coordinates.begin(), header.coordinates.end(), header.name) > 0) {
        ++header.name;
    }
    // A comment that only mentions the axes is prose.
    return starts_comment(trim(line).front()) ? std::nullopt : std::optional(header);
}

/// The row's name and coordinate columns; fewer coordinates than axes if it lacks some.
Header columns_of_row(const std::vector<std::string_view>& fields, std::size_t axes) {
    Header columns;
    for (std::size_t column = 1; column < fields.size() && columns.coordinates.size() < axes; ++column) {
        if (to_real(fields[column])) {
            columns.coordinates.push_back(column);
        }
    }
    return columns;
}

bool fits(const Header& columns, const std::vector<std::string_view>& fields, std::size_t axes) {
    return columns.coordinates.size() == axes && columns.name < fields.size() &&
           *std::max_element(columns.coordinates.begin(), columns.coordinates.end()) < fields.size();
}

Row parse_row(const LineReader& lines, const Header& columns, const std::vector<Axis>& axes, bool gemini) {
    const auto& fields = lines.fields();
    Row row;
    row.line = lines.number();
    row.name = fields[columns.name];
    if (in_context(lines.where(), [&] { return expand_hostlist(row.name); }) != std::vector{row.name}) {
        lines.fail("expected one node's name, found {}", quoted(row.name));
    }
    row.nid = parse_nid(row.name);
    if (gemini && row.nid) {
        row.name = nid_host_name(*row.nid);
    }
    for (const std::string_view field : fields) {
        if (const auto cname = Cname::parse(field)) {
            row.cname = cname->text();
        }
        row.compute = row.compute && lower_case(field) != "service";
    }
    std::vector<int> coordinates;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const std::int64_t value = lines.whole_number(fields[columns.coordinates[axis]], "a coordinate");
        if (value >= axes[axis].extent) {
            lines.fail("node {0} has {1}={2}, but the machine spans {1}=0..{3}; check --machine",
                       quoted(row.name), lower_case(axes[axis].name), value, axes[axis].extent - 1);
        }
        coordinates.push_back(static_cast<int>(value));
    }
    row.router = router_at(axes, coordinates);
    return row;
}

/// The last header above the first row of data, even in a comment; and that row's line, or 0.
std::pair<std::optional<Header>, std::int64_t> find_start(const TextFile& file,
                                                          const std::vector<Axis>& axes) {
    std::optional<Header> header;
    LineReader lines(file);
    for (LineReader rows(file); rows.next_row();) {
        const auto& fields = rows.fields();
        while (lines.number() + 1 < rows.number() && lines.next()) {
            const auto parsed = parse_header(lines.line(), axes);
            header = parsed ? parsed : header;
        }
        const Header columns = header.value_or(columns_of_row(fields, axes.size()));
        const auto is_number = [&](std::size_t column) { return to_real(fields[column]).has_value(); };
        if (fits(columns, fields, axes.size()) &&
            std::all_of(columns.coordinates.begin(), columns.coordinates.end(), is_number)) {
            return {header, rows.number()};
        }
        if (fields.size() > 2 && parse_nid(fields[0]) && to_real(fields.back())) {
            return {header, rows.number()};
        }
    }
    return {header, 0};
}
} // namespace

std::unique_ptr<const NodeDirectory> read_site_table(const std::filesystem::path& path,
                                                     const std::vector<Axis>& axes, bool gemini) {
    const TextFile file(path);
    const auto [header, first_line] = find_start(file, axes);
    if (first_line == 0) {
        fail("{}:1: no row has a node's name and {} coordinates", file.name(), axes.size());
    }
    std::vector<Row> rows;
    for (LineReader lines(file); lines.next_row();) {
        if (lines.number() < first_line) {
            continue;
        }
        const Header columns = header ? *header : columns_of_row(lines.fields(), axes.size());
        if (!fits(columns, lines.fields(), axes.size())) {
            lines.fail("expected a node's name and {} coordinates, found {}", axes.size(),
                       quoted(lines.line()));
        }
        if (std::ssize(rows) == limits::nodes) {
            lines.fail("too many nodes: the limit is {}", limits::nodes);
        }
        rows.push_back(parse_row(lines, columns, axes, gemini));
    }
    if (gemini) {
        std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return a.nid < b.nid; });
    }
    return std::make_unique<SiteTable>(std::move(rows), file.name(), gemini);
}
} // namespace topomgr
