// A network of one's own, as a plug-in: a HyperX, in which every row and every column of routers is fully
// joined.
//   c++ -std=c++20 -shared -fPIC hyperx.cpp $(pkg-config --cflags --libs topomgr) -o hyperx.so
//   TOPOMGR_PLUGINS=./hyperx.so topomgr map --machine hyperx:4x4 --ppn 4 --stencil 8x8
#include "topomgr/error.hpp"
#include "topomgr/plugin.hpp"

#include <charconv>

namespace {
using namespace topomgr;

std::optional<int> number_in(std::string_view text) {
    int number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Each router has one node of the same number. Router r owns a link to every column of its row, and then one
/// to every row of its column. Messages go along the row first.
class HyperX final : public Network {
public:
    HyperX(int columns, int rows) : columns_(columns), rows_(rows), axes_{{"X", columns}, {"Y", rows}} {}

    [[nodiscard]] std::string kind() const override { return "hyperx"; }
    [[nodiscard]] const std::vector<Axis>& axes() const override { return axes_; }

    [[nodiscard]] int node_count() const override { return columns_ * rows_; }
    [[nodiscard]] std::string node_name(NodeId node) const override {
        return 'n' + std::to_string(int(node));
    }
    [[nodiscard]] std::optional<NodeId> find_node(std::string_view name) const override {
        const int node = name.starts_with('n') ? number_in(name.substr(1)).value_or(-1) : -1;
        return node >= 0 && node < node_count() ? std::optional(NodeId{node}) : std::nullopt;
    }
    [[nodiscard]] std::vector<int> coordinates(NodeId node) const override {
        return {column(int(node)), row(int(node))};
    }
    [[nodiscard]] RouterId router_of(NodeId node) const override { return RouterId{int(node)}; }
    [[nodiscard]] int router_count() const override { return node_count(); }
    [[nodiscard]] std::string router_name(RouterId router) const override {
        return 'r' + std::to_string(int(router));
    }

    [[nodiscard]] int link_count() const override { return node_count() * ports(); }
    [[nodiscard]] std::optional<Link> link(LinkId id) const override {
        constexpr double bytes_per_second = 25e9, seconds = 100e-9;
        const int from = int(id) / ports(), port = int(id) % ports();
        const bool is_in_row = port < columns_;
        const int to = is_in_row ? at(port, row(from)) : at(column(from), port - columns_);
        if (to == from) {
            return std::nullopt;
        }
        return Link{RouterId{from}, RouterId{to}, bytes_per_second, seconds, is_in_row ? "X" : "Y", "cable"};
    }

    [[nodiscard]] int hops(NodeId from, NodeId to) const override {
        return int(column(int(from)) != column(int(to))) + int(row(int(from)) != row(int(to)));
    }
    void append_route(NodeId from, NodeId to, std::vector<LinkId>& links) const override {
        const int corner = at(column(int(to)), row(int(from)));
        if (corner != int(from)) {
            links.push_back(LinkId{int(from) * ports() + column(corner)});
        }
        if (corner != int(to)) {
            links.push_back(LinkId{corner * ports() + columns_ + row(int(to))});
        }
    }
    [[nodiscard]] Metric compile_metric(std::span<const NodeId> nodes) const override {
        TableMetric table;
        for (const NodeId from : nodes) {
            table.class_of_node.push_back(table.class_count++);
            for (const NodeId to : nodes) {
                table.distances.push_back(hops(from, to));
            }
        }
        return table;
    }

private:
    [[nodiscard]] int column(int router) const { return router % columns_; }
    [[nodiscard]] int row(int router) const { return router / columns_; }
    [[nodiscard]] int at(int x, int y) const { return y * columns_ + x; }
    [[nodiscard]] int ports() const { return columns_ + rows_; }

    int columns_;
    int rows_;
    std::vector<Axis> axes_;
};

std::shared_ptr<const Network> make_hyperx(std::string_view size) {
    constexpr int longest = 64;
    const std::size_t cross = size.find('x');
    const int columns = number_in(size.substr(0, cross)).value_or(0);
    const int rows = cross != size.npos ? number_in(size.substr(cross + 1)).value_or(0) : 0;
    if (columns < 1 || columns > longest || rows < 1 || rows > longest) {
        throw InputError("expected COLUMNSxROWS, each from 1 to " + std::to_string(longest));
    }
    return std::make_shared<HyperX>(columns, rows);
}
} // namespace

void topomgr_plugin(topomgr::RegisterNetwork add) {
    add("hyperx", make_hyperx);
}
