#pragma once
#include "topomgr/export.hpp"
#include "topomgr/network.hpp"
#include "topomgr/task_graph.hpp"
#include "topomgr/topo_manager.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

// What the Python plots draw, as plain numbers.
namespace topomgr {
/// y grows downwards.
struct Point {
    double x = 0;
    double y = 0;
};

struct MachineDrawing {
    struct Label {
        Point at;
        std::string text;
    };
    /// "grid": planes side by side, with each link as a stub from its router, slanted for the axes beyond the
    /// second. "tree": switches in layers above their nodes. "groups": blocks of routers round a circle.
    std::string style;
    /// Each by id. An unused link id has no length.
    std::vector<Point> routers;
    std::vector<Point> nodes;
    std::vector<std::array<Point, 2>> links;
    /// The side of a node's square.
    double node_size = 0;
    std::vector<Label> labels;
};

/// Throws InputError for a machine of more than 4 million links.
TOPOMGR_API MachineDrawing draw_machine(const Network& network);

/// Entry h holds the weight of the task pairs that are h hops apart.
TOPOMGR_API std::vector<std::int64_t> bytes_by_hops(const TaskGraph& graph, const TopoManager& job);

/// The bytes sent, added up in `cells` rows of `cells`, with senders as rows. Task t counts at positions[t]
/// of `extent` positions, such as its slot.
TOPOMGR_API std::vector<double> traffic_image(const TaskGraph& graph, std::span<const std::int32_t> positions,
                                              int extent, int cells);
} // namespace topomgr
