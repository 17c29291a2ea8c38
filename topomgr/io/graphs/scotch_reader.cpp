#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/plural.hpp"

#include <unordered_map>

namespace topomgr {
namespace {
/// A Scotch graph is one stream of numbers, in which line breaks mean nothing.
class Numbers {
public:
    explicit Numbers(const TextFile& file) : lines_(file) { skip_to_numbers(lines_); }

    std::int64_t next(const char* what, std::int64_t low = 0, std::int64_t high = INT64_MAX) {
        if (at_end()) {
            lines_.fail("the file ends where {} should be; is it cut short?", what);
        }
        return lines_.whole_number(lines_.fields()[field_++], what, low, high);
    }
    bool at_end() {
        if (field_ == lines_.fields().size()) {
            field_ = 0;
            return !lines_.next_row();
        }
        return false;
    }
    [[nodiscard]] const LineReader& lines() const { return lines_; }

private:
    LineReader lines_;
    std::size_t field_ = 0;
};
} // namespace

TaskGraph read_scotch(const TextFile& file) {
    Numbers numbers(file);
    numbers.next("the Scotch format version", 0, 0);
    const std::int64_t tasks = numbers.next("the number of vertices", 1, limits::ranks);
    const std::int64_t arcs = numbers.next("the number of arcs", 0, 2 * limits::edges);
    const std::int64_t header_line = numbers.lines().number();
    const std::int64_t base = numbers.next("the base", 0, INT64_MAX - tasks);
    const std::int64_t flags = numbers.next("the flags", 0, 111);
    const bool has_labels = flags >= 100;
    const bool has_weights = flags / 10 % 10 != 0;
    const bool has_loads = flags % 10 != 0;

    Adjacency rows;
    std::vector<std::int64_t> loads;
    std::vector<std::int64_t> named;
    std::vector<std::int32_t> line_of_task;
    std::unordered_map<std::int64_t, std::int32_t> task_of_label;
    for (std::int32_t task = 0; task < tasks; ++task) {
        if (has_labels && !task_of_label.emplace(numbers.next("a label"), task).second) {
            numbers.lines().fail("an earlier vertex has the same label");
        }
        loads.push_back(has_loads ? numbers.next("a load") : 1);
        const std::int64_t degree =
            numbers.next("a degree within the header's arcs", 0, arcs - std::ssize(named));
        line_of_task.push_back(static_cast<std::int32_t>(numbers.lines().number()));
        for (std::int64_t arc = 0; arc < degree; ++arc) {
            rows.weights.push_back(has_weights ? numbers.next("a weight") : 1);
            named.push_back(has_labels ? numbers.next("a neighbour")
                                       : numbers.next("a neighbour", base, base + tasks - 1));
        }
        rows.offsets.push_back(static_cast<std::int32_t>(named.size()));
    }
    if (!numbers.at_end()) {
        numbers.lines().fail("more data than the header's count of vertices, {}", tasks);
    }
    if (std::ssize(named) != arcs) {
        fail("{}:{}: the header promises {}, but the vertices have {}", file.name(), header_line,
             counted(arcs, "arc"), named.size());
    }

    for (int task = 0; task < tasks; ++task) {
        for (int arc = rows.offsets[task]; arc < rows.offsets[task + 1]; ++arc) {
            if (has_labels && !task_of_label.contains(named[arc])) {
                fail("{}:{}: no vertex has the label {}", file.name(), line_of_task[task], named[arc]);
            }
            rows.neighbours.push_back(has_labels ? task_of_label[named[arc]]
                                                 : static_cast<std::int32_t>(named[arc] - base));
        }
    }
    const TaskGraph graph = undirected_graph(file, std::move(rows), line_of_task);
    // Cut inside its last number, a file names another neighbour.
    if (2 * graph.edge_count() > arcs && graph.edge_count() < arcs && !file.text().ends_with('\n')) {
        numbers.lines().fail("some edges are listed from one end only; is the file cut short?");
    }
    return in_context(file.name(), [&] { return graph.with_loads(std::move(loads)); });
}
} // namespace topomgr
