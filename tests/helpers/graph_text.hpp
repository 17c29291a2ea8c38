#pragma once
#include "topomgr/task_graph.hpp"

#include <string>

namespace topomgr::test {
/// "3: 0-1=5 1-2=7" for three tasks and two undirected edges; directed traffic reads "0>1=5".
inline std::string graph_text(const TaskGraph& graph) {
    const Adjacency& rows = graph.adjacency();
    std::string text = std::to_string(graph.task_count()) + ":";
    for (int task = 0; task < graph.task_count(); ++task) {
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            if (graph.is_directed() ? graph.sent()[arc] > 0 : task < rows.neighbours[arc]) {
                text += " " + std::to_string(task) + (graph.is_directed() ? ">" : "-") +
                        std::to_string(rows.neighbours[arc]) + "=" + std::to_string(graph.sent()[arc]);
            }
        }
    }
    return text;
}
} // namespace topomgr::test
