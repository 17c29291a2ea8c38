#include "mappers/geometry/embed.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numeric>

namespace topomgr {
namespace {
using Column = std::vector<float>;

double dot(const Column& a, const Column& b) {
    std::array<float, 8> sums{};
    const std::size_t whole = a.size() / 8 * 8;
    for (std::size_t i = 0; i < whole; i += 8) {
        for (std::size_t lane = 0; lane < 8; ++lane) {
            sums[lane] += a[i + lane] * b[i + lane];
        }
    }
    const double rest = std::inner_product(a.begin() + std::ptrdiff_t(whole), a.end(),
                                           b.begin() + std::ptrdiff_t(whole), 0.0);
    return std::accumulate(sums.begin(), sums.end(), rest);
}

void add_scaled(Column& to, const Column& from, double scale) {
    for (std::size_t i = 0; i < to.size(); ++i) {
        to[i] += static_cast<float>(scale) * from[i];
    }
}

void scale(Column& column, double factor) {
    for (float& value : column) {
        value *= static_cast<float>(factor);
    }
}

void centre(Column& column) {
    const auto mean =
        static_cast<float>(std::accumulate(column.begin(), column.end(), 0.0) / double(column.size()));
    for (float& value : column) {
        value -= mean;
    }
}

/// What cannot be reached is one hop beyond the furthest that can.
Labels hops_from(const Graph& graph, int source) {
    Labels hops(graph.size(), -1);
    Labels queue(graph.size() + 1);
    queue[0] = source;
    hops[source] = 0;
    int end = 1;
    for (int head = 0; head < end; ++head) {
        const int next = hops[queue[head]] + 1;
        for (const Arc& arc : graph[queue[head]]) {
            const bool is_new = hops[arc.to] < 0;
            queue[end] = arc.to;
            hops[arc.to] = is_new ? next : hops[arc.to];
            end += is_new ? 1 : 0;
        }
    }
    std::replace(hops.begin(), hops.end(), -1, hops[queue[end - 1]] + 1);
    return hops;
}

/// Squared hops from each pivot, centred by row and by column.
Points pivot_distances(const Graph& graph, int pivots, Random& random) {
    Points columns;
    Labels nearest(graph.size(), INT32_MAX);
    Column mean(graph.size(), 0);
    for (int pivot = random.below(graph.size()); std::ssize(columns) < pivots;) {
        const Labels hops = hops_from(graph, pivot);
        const double unit = 1.0 / graph.size();
        Column& column = columns.emplace_back(graph.size());
        for (int vertex = 0; vertex < graph.size(); ++vertex) {
            column[vertex] = static_cast<float>(unit * hops[vertex] * hops[vertex]);
            nearest[vertex] = graph[vertex].empty() ? -1 : std::min(nearest[vertex], hops[vertex]);
        }
        centre(column);
        add_scaled(mean, column, 1.0 / pivots);
        pivot = static_cast<int>(std::max_element(nearest.begin(), nearest.end()) - nearest.begin());
    }
    for (Column& column : columns) {
        add_scaled(column, mean, -1);
    }
    return columns;
}

/// The leading eigenvectors of a symmetric matrix, by power iteration.
Points leading_directions(const Points& matrix, int count, Random& random) {
    Points found;
    while (std::ssize(found) < count) {
        Column direction(matrix.size());
        std::generate(direction.begin(), direction.end(),
                      [&] { return static_cast<float>(random.below(201) - 100); });
        for (int iteration = 0; iteration < 40; ++iteration) {
            Column next(matrix.size(), 0);
            for (std::size_t i = 0; i < matrix.size(); ++i) {
                add_scaled(next, matrix[i], direction[i]);
            }
            for (const Column& earlier : found) {
                add_scaled(next, earlier, -dot(next, earlier));
            }
            scale(next, 1 / std::max(std::sqrt(dot(next, next)), 1e-20));
            direction = std::move(next);
        }
        found.push_back(std::move(direction));
    }
    return found;
}

/// Turns a plane to where the points' fourth moments are least, which for a box is along its faces.
void square_up(Column& x, Column& y) {
    std::complex<double> moment = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const double real = double{x[i]} * x[i] - double{y[i]} * y[i];
        const double imaginary = 2.0 * x[i] * y[i];
        moment += std::complex(real * real - imaginary * imaginary, 2 * real * imaginary);
    }
    const double angle = std::arg(-moment) / 4;
    const Column old_x = x;
    scale(x, std::cos(angle));
    add_scaled(x, y, std::sin(angle));
    scale(y, std::cos(angle));
    add_scaled(y, old_x, -std::sin(angle));
}

/// Hop counts are coarse, so draw each vertex towards its neighbours.
void smooth(const Graph& graph, Column& column) {
    for (int vertex = 0; vertex < graph.size(); ++vertex) {
        float sum = 0;
        float weight = 0;
        for (const Arc& arc : graph[vertex]) {
            sum += arc.weight * column[arc.to];
            weight += arc.weight;
        }
        column[vertex] = weight > 0 ? (column[vertex] + sum / weight) / 2 : column[vertex];
    }
}
} // namespace

Points embed(const Graph& graph, int dimensions, Random& random) {
    const int pivots = std::min(graph.size(), 16);
    const Points columns = pivot_distances(graph, pivots, random);
    Points products(pivots, Column(pivots));
    for (int a = 0; a < pivots; ++a) {
        for (int b = 0; b <= a; ++b) {
            products[a][b] = products[b][a] = static_cast<float>(dot(columns[a], columns[b]));
        }
    }
    Points points;
    std::vector<double> spreads;
    for (const Column& direction : leading_directions(products, std::min(dimensions, pivots), random)) {
        Column column(graph.size(), 0);
        for (int pivot = 0; pivot < pivots; ++pivot) {
            add_scaled(column, columns[pivot], direction[pivot]);
        }
        const double spread = std::max(std::sqrt(dot(column, column)), 1e-20);
        if (points.empty() || spread > 0.1 * spreads.front()) {
            scale(column, 1 / spread);
            points.push_back(std::move(column));
            spreads.push_back(spread);
        }
    }
    for (int round = 0; round < 2; ++round) {
        for (std::size_t a = 0; a < points.size(); ++a) {
            for (std::size_t b = a + 1; b < points.size(); ++b) {
                if (spreads[b] > 0.5 * spreads[a]) {
                    square_up(points[a], points[b]);
                }
            }
        }
    }
    for (std::size_t axis = 0; axis < points.size(); ++axis) {
        scale(points[axis], std::sqrt(spreads[axis]));
        for (int round = 0; round < 3; ++round) {
            smooth(graph, points[axis]);
        }
    }
    return points;
}
} // namespace topomgr
