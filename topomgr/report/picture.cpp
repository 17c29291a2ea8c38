#include "topomgr/report/picture.hpp"

#include "topomgr/support/fail.hpp"

#include <algorithm>

namespace topomgr {
std::vector<std::int64_t> bytes_by_hops(const TaskGraph& graph, const TopoManager& job) {
    const Adjacency& rows = graph.adjacency();
    std::vector<std::int64_t> bytes(1, 0);
    for (int task = 0; task < graph.task_count(); ++task) {
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            if (task < rows.neighbours[arc]) {
                const std::size_t hops = job.hops(task, rows.neighbours[arc]);
                bytes.resize(std::max(bytes.size(), hops + 1), 0);
                bytes[hops] += rows.weights[arc];
            }
        }
    }
    return bytes;
}

std::vector<double> traffic_image(const TaskGraph& graph, std::span<const std::int32_t> positions, int extent,
                                  int cells) {
    constexpr int most_cells = 4096;
    if (cells < 1 || cells > most_cells) {
        fail("an image has from 1 to {} cells along a side, not {}", most_cells, cells);
    }
    if (std::ssize(positions) != graph.task_count() ||
        std::ranges::any_of(positions, [&](int position) { return position < 0 || position >= extent; })) {
        fail("each of the {} tasks needs a position below {}", graph.task_count(), extent);
    }
    const auto cell = [&](int task) { return std::int64_t{positions[task]} * cells / extent; };
    const Adjacency& rows = graph.adjacency();
    std::vector<double> image(std::size_t(cells) * cells, 0);
    for (int task = 0; task < graph.task_count(); ++task) {
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            image[cell(task) * cells + cell(rows.neighbours[arc])] += static_cast<double>(graph.sent()[arc]);
        }
    }
    return image;
}
} // namespace topomgr
