#include "topomgr/stencil.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/spec.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/traffic/stencil_axes.hpp"

#include <cmath>

namespace topomgr {
TaskGraph make_stencil(const std::vector<StencilAxis>& axes) {
    std::vector<int> extents;
    for (const StencilAxis& axis : axes) {
        if (axis.extent < 1) {
            fail("a stencil's axis needs at least 1 task, got {}", axis.extent);
        }
        extents.push_back(axis.extent);
    }
    const int tasks = product_within_limit(extents, limits::ranks, "tasks");
    const std::size_t most_edges = within_limit(tasks * std::ssize(axes), limits::edges, "edges");

    Adjacency rows;
    rows.offsets.reserve(tasks + 1);
    rows.neighbours.reserve(2 * most_edges);
    rows.weights.reserve(2 * most_edges);
    for (int task = 0; task < tasks; ++task) {
        int stride = tasks;
        for (const StencilAxis& axis : axes) {
            stride /= axis.extent;
            const int position = task / stride % axis.extent;
            for (const int next : {position - 1, position + 1}) {
                if (axis.periodic || (next >= 0 && next < axis.extent)) {
                    rows.neighbours.push_back(task +
                                              ((next + axis.extent) % axis.extent - position) * stride);
                    rows.weights.push_back(axis.weight);
                }
            }
        }
        rows.offsets.push_back(static_cast<std::int32_t>(rows.neighbours.size()));
    }
    return TaskGraph::from_adjacency(std::move(rows));
}

TaskGraph parse_stencil(std::string_view text) {
    return in_context("stencil " + quoted(text), [&] {
        Spec spec(text);
        const std::vector<int> extents = parse_extents(spec.shape());
        const std::vector<bool> periodic = spec.flags("wrap", extents.size(), true);
        const std::vector<double> weights = spec.per_axis("weights", extents.size(), 1);
        spec.require_all_read();
        std::vector<StencilAxis> axes;
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            if (weights[axis] != std::floor(weights[axis]) || weights[axis] >= 0x1p53) {
                fail("weights are whole numbers of bytes below 2^53, found {}", weights[axis]);
            }
            axes.push_back({extents[axis], periodic[axis], static_cast<std::int64_t>(weights[axis])});
        }
        return make_stencil(axes);
    });
}
} // namespace topomgr
