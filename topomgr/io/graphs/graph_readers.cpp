#include "topomgr/io/graphs/graph_readers.hpp"

#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/traffic/weight_mismatch.hpp"

#include <algorithm>

namespace topomgr {
bool skip_to_numbers(LineReader& lines) {
    while (lines.next_row()) {
        const auto& fields = lines.fields();
        const auto numbers = std::count_if(fields.begin(), fields.end(),
                                           [](std::string_view field) { return to_real(field).has_value(); });
        // A row that opens with a number and is mostly numbers is damaged data, which its reader must refuse.
        if (to_real(fields.front()) && 2 * numbers >= std::ssize(fields)) {
            return true;
        }
    }
    return false;
}

void require_few_silent_tasks(std::int64_t tasks, std::int64_t edges) {
    constexpr std::int64_t most_silent = 1 << 20;
    if (tasks - 2 * edges > most_silent) {
        fail("{} tasks but only {}, so too many are silent: the limit is {}; is a weight in the place of a "
             "rank?",
             tasks, counted(edges, "edge"), most_silent);
    }
}

TaskGraph undirected_graph(const TextFile& file, Adjacency rows,
                           const std::vector<std::int32_t>& line_of_task) {
    try {
        return TaskGraph::from_adjacency(std::move(rows));
    } catch (const WeightMismatch& mismatch) {
        fail("{}:{}: {}, on line {}; for directed traffic use an edge list or a matrix", file.name(),
             line_of_task[mismatch.task], mismatch.what(), line_of_task[mismatch.neighbour]);
    } catch (const InputError& error) {
        fail("{}: {}", file.name(), error.what());
    }
}
} // namespace topomgr
