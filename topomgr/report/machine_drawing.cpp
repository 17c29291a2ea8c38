#include "topomgr/model/link_graph.hpp"
#include "topomgr/report/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace topomgr {
namespace {
Point operator+(Point a, Point b) {
    return {a.x + b.x, a.y + b.y};
}

Point operator*(double factor, Point point) {
    return {factor * point.x, factor * point.y};
}

int ceiling(double value) {
    return std::max(1, static_cast<int>(std::ceil(value)));
}

/// Item `index` of a block that is `columns` wide.
Point cell(int index, int columns) {
    const int row = index / columns;
    return {static_cast<double>(index % columns), static_cast<double>(row)};
}

class Draughtsman {
public:
    explicit Draughtsman(const Network& network) : network_(network), graph_(network) {
        drawing_.routers.resize(network.router_count());
        drawing_.nodes.resize(network.node_count());
        drawing_.links.resize(network.link_count());
    }

    MachineDrawing draw() && {
        graph_.is_grid ? draw_grid() : graph_.has_host_links ? draw_tree() : draw_groups();
        return std::move(drawing_);
    }

private:
    Point& at(int vertex) {
        return vertex < graph_.routers ? drawing_.routers[vertex] : drawing_.nodes[vertex - graph_.routers];
    }

    void draw_straight_links() {
        for (int id = 0; id < std::ssize(drawing_.links); ++id) {
            if (graph_.exists(id)) {
                drawing_.links[id] = {at(graph_.from[id]), at(graph_.to[id])};
            }
        }
    }

    /// Within a square of this side.
    void put_nodes_on_their_routers(double side) {
        const int columns = ceiling(std::sqrt(network_.port_count()));
        const int rows = ceiling(static_cast<double>(network_.port_count()) / columns);
        const double pitch = side / std::max<double>(columns, 1.5);
        drawing_.node_size = 0.9 * pitch;
        for (int node = 0; node < network_.node_count(); ++node) {
            const Point offset =
                cell(network_.port(NodeId{node}), columns) + -0.5 * Point{columns - 1.0, rows - 1.0};
            drawing_.nodes[node] = drawing_.routers[int(network_.router_of(NodeId{node}))] + pitch * offset;
        }
    }

    void draw_grid() {
        drawing_.style = "grid";
        const std::vector<Axis>& axes = network_.axes();
        const int width = axes[0].extent;
        const int height = axes.size() > 1 ? axes[1].extent : 1;
        const int planes = graph_.routers / (width * height);
        const int rows = ceiling(std::sqrt(planes * (width + 1.0) / (height + 1.5) / 1.4) - 0.5);
        const int columns = ceiling(static_cast<double>(planes) / rows);
        for (int plane = 0; plane < planes; ++plane) {
            const Point tile = cell(plane, columns);
            const Point corner{tile.x * (width + 1), tile.y * (1.15 * height + 1)};
            std::string label;
            for (int axis = 2, rest = plane; axis < std::ssize(axes); rest /= axes[axis++].extent) {
                label += fmt::format("{}={} ", axes[axis].name, rest % axes[axis].extent);
            }
            drawing_.labels.push_back({corner + Point{(width - 1) / 2.0, -0.6}, label});
            for (int index = 0; index < width * height; ++index) {
                drawing_.routers[plane * width * height + index] = corner + cell(index, width);
            }
        }
        put_nodes_on_their_routers(0.4);
        const int axis_count = static_cast<int>(axes.size());
        for (int id = 0; id < std::ssize(drawing_.links); ++id) {
            const int axis = id / 2 % axis_count;
            const int slant = (axis - 1) / 2;
            const double angle = std::numbers::pi * (axis < 2    ? axis / 2.0
                                                     : axis == 2 ? -0.25
                                                                 : (axis % 2 == 1 ? 0.25 : -0.25) / slant);
            const double length = id % 2 == 0 ? 0.5 : -0.5;
            if (graph_.exists(id)) {
                const Point start = at(graph_.from[id]);
                drawing_.links[id] = {start, start + length * Point{std::cos(angle), std::sin(angle)}};
            }
        }
    }

    /// Returns the width that they take, and the leaves in order.
    std::pair<double, std::vector<int>> draw_leaves() {
        std::map<std::vector<int>, int> leaf_at;
        std::vector<std::vector<int>> nodes_of(graph_.routers);
        std::size_t most = 1;
        for (int node = 0; node < network_.node_count(); ++node) {
            const int leaf = int(network_.router_of(NodeId{node}));
            if (nodes_of[leaf].empty()) {
                const std::vector<int> coordinates = network_.coordinates(NodeId{node});
                std::vector<int> key(coordinates.rbegin(), coordinates.rend());
                key.push_back(leaf);
                leaf_at.emplace(key, leaf);
            }
            nodes_of[leaf].push_back(node);
            most = std::max(most, nodes_of[leaf].size());
        }
        const double per_leaf = static_cast<double>(most);
        const int columns =
            network_.node_count() <= 32
                ? static_cast<int>(most)
                : ceiling(std::min(per_leaf, std::sqrt(4 * per_leaf / static_cast<double>(leaf_at.size()))));
        const double width = static_cast<double>(leaf_at.size()) * (columns + 0.5);
        std::vector<int> leaves;
        for (const auto& [key, leaf] : leaf_at) {
            const double left = static_cast<double>(leaves.size()) * (columns + 0.5) + 0.75;
            drawing_.routers[leaf] = {left + (columns - 1) / 2.0, 0};
            for (int index = 0; index < std::ssize(nodes_of[leaf]); ++index) {
                drawing_.nodes[nodes_of[leaf][index]] = Point{left, 1.5} + cell(index, columns);
            }
            leaves.push_back(leaf);
        }
        drawing_.node_size = 0.55;
        return {width, leaves};
    }

    /// The routers one step from `layer` that have no place yet, each with the mean of its neighbours there.
    std::map<int, Point> next_layer(const std::vector<int>& layer, std::vector<bool>& placed) {
        for (const int router : layer) {
            placed[router] = true;
        }
        std::map<int, Point> means;
        std::map<int, int> counts;
        for (const int router : layer) {
            for (const int id : graph_.leaving[router]) {
                if (const int next = graph_.to[id]; next < graph_.routers && !placed[next]) {
                    means[next] = means[next] + at(router);
                    ++counts[next];
                }
            }
        }
        for (auto& [router, mean] : means) {
            mean = 1.0 / counts[router] * mean;
        }
        return means;
    }

    void draw_tree() {
        drawing_.style = "tree";
        auto [width, layer] = draw_leaves();
        std::vector<bool> placed(graph_.routers, false);
        for (int level = 1; !layer.empty(); ++level) {
            std::vector<std::pair<double, int>> order;
            for (const auto& [router, mean] : next_layer(layer, placed)) {
                order.emplace_back(mean.x, router);
            }
            std::ranges::sort(order);
            layer.clear();
            for (const auto& [x, router] : order) {
                at(router) = {(static_cast<double>(layer.size()) + 0.5) * width /
                                  static_cast<double>(order.size()),
                              -level * width / 5};
                layer.push_back(router);
            }
        }
        draw_straight_links();
        // Lines to the nodes of a block would hide each other, so each has a stub: up on the left, down on
        // the right.
        const bool in_blocks = std::ranges::any_of(drawing_.nodes, [](Point node) { return node.y > 2; });
        for (int id = 0; in_blocks && id < std::ssize(drawing_.links); ++id) {
            if (const int node = std::max(graph_.from[id], graph_.to[id]);
                graph_.exists(id) && node >= graph_.routers) {
                const double side = node == graph_.from[id] ? -0.15 : 0.15;
                drawing_.links[id] = {at(node) + Point{side, -0.25}, at(node) + Point{side, -0.68}};
            }
        }
    }

    void draw_groups() {
        drawing_.style = "groups";
        std::map<int, std::map<std::vector<int>, int>> groups;
        for (int node = 0; node < network_.node_count(); ++node) {
            const std::vector<int> coordinates = network_.coordinates(NodeId{node});
            groups[coordinates.front()].emplace(coordinates, int(network_.router_of(NodeId{node})));
        }
        std::size_t most = 1;
        for (const auto& group : groups) {
            most = std::max(most, group.second.size());
        }
        const int columns = ceiling(std::sqrt(most));
        const double count = static_cast<double>(groups.size());
        const double radius = groups.size() > 1 ? columns * std::max(1.2, 0.25 * count) : 0;
        std::vector<int> layer;
        int turn = 0;
        for (const auto& [group, routers] : groups) {
            const double angle = 2 * std::numbers::pi * turn++ / count - std::numbers::pi;
            const Point corner =
                radius * Point{std::cos(angle), std::sin(angle)} + -0.5 * Point{columns - 1.0, columns - 1.0};
            drawing_.labels.push_back({corner + Point{(columns - 1) / 2.0, -0.5},
                                       fmt::format("{} {}", network_.axes().front().name, group)});
            int index = 0;
            for (const auto& entry : routers) {
                at(entry.second) = corner + cell(index++, columns);
                layer.push_back(entry.second);
            }
        }
        // Routers without nodes, such as a stand-in for a group's global links, go inside the circle.
        for (std::vector<bool> placed(graph_.routers, false); !layer.empty();) {
            const std::map<int, Point> means = next_layer(layer, placed);
            layer.clear();
            for (const auto& [router, mean] : means) {
                at(router) = (radius > 0 ? 1 - 0.85 * columns / radius : 1) * mean;
                layer.push_back(router);
            }
        }
        put_nodes_on_their_routers(0.6);
        draw_straight_links();
    }

    const Network& network_;
    const LinkGraph graph_;
    MachineDrawing drawing_;
};
} // namespace

MachineDrawing draw_machine(const Network& network) {
    return Draughtsman(network).draw();
}
} // namespace topomgr
