#include "tests/helpers/support.hpp"
#include "topomgr/io/graph_file.hpp"

namespace topomgr::test {
namespace {
std::int64_t bytes_sent(const TaskGraph& graph, int from, int to) {
    const Adjacency& rows = graph.adjacency();
    for (int arc = rows.offsets[from]; arc < rows.offsets[from + 1]; ++arc) {
        if (rows.neighbours[arc] == to) {
            return graph.sent()[arc];
        }
    }
    return 0;
}

/// The value in EXPECTED.tsv of the row that starts with these columns.
std::string expected(const std::string& columns) {
    std::ifstream table(test_data() / "corpus/EXPECTED.tsv");
    for (std::string line; std::getline(table, line);) {
        if (line.starts_with(columns + "\t")) {
            return line.substr(line.rfind('\t') + 1);
        }
    }
    return "no such row";
}
} // namespace

// The rows about single arcs, which the command does not show.

TEST(Corpus, MatricesHaveTheirEntriesInPlace) {
    SKIP_WITHOUT_TEST_DATA();
    for (const std::string path : {"traffic/treematch-64.mat", "traffic/netloc-app-64.mat"}) {
        const TaskGraph graph = read_graph(test_data() / "corpus" / path);
        int entries = 0;
        bool symmetric = true;
        for (int from = 0; from < graph.task_count(); ++from) {
            for (int to = 0; to < graph.task_count(); ++to) {
                entries += bytes_sent(graph, from, to) > 0 ? 1 : 0;
                symmetric &= bytes_sent(graph, from, to) == bytes_sent(graph, to, from);
            }
        }
        EXPECT_EQ(std::to_string(entries), expected(path + "\tnonzero_off_diagonal"));
        EXPECT_EQ(symmetric ? "yes" : "no", expected(path + "\tsymmetric"));
    }
}

TEST(Corpus, ProfilesOfOneRunAgreeAtBothLevels) {
    SKIP_WITHOUT_TEST_DATA();
    // Level 1 counts the sends inside collectives as E; level 2 moves them to I.
    const std::string wire_bytes = expected("traffic/openmpi-monitoring-level1/\tbytes\tE 0 1");
    for (const std::string level : {"1", "2"}) {
        const TaskGraph graph = read_graph(test_data() / ("corpus/traffic/openmpi-monitoring-level" + level));
        EXPECT_EQ(std::to_string(bytes_sent(graph, 0, 1)), wire_bytes);
    }
}
} // namespace topomgr::test
