#pragma once
#include "topomgr/io/text/table.hpp"
#include "topomgr/task_graph.hpp"

#include <filesystem>
#include <vector>

namespace topomgr {
TaskGraph read_metis(const TextFile& file);
TaskGraph read_scotch(const TextFile& file);
TaskGraph read_matrix_market(const TextFile& file);
/// A folder of profiles, their common prefix, or any one of them.
TaskGraph read_openmpi_profiles(const std::filesystem::path& path);
/// Appends what one of a run's `ranks` sent and fetched.
void read_openmpi_profile(const TextFile& file, int rank, int ranks, std::vector<Edge>& sends,
                          std::vector<Edge>& counts);

/// `format` is "dense" or "edges". Without one it tells those and METIS apart, or refuses what could be two.
TaskGraph read_traffic_table(const TextFile& file, const TableOptions& options, std::string_view format);
std::vector<Role> edge_list_roles();
TaskGraph read_edge_list(const TextFile& file, Table table);
/// Empty if the table is a list of edges. It is never taken for one if `is_surely_one`.
std::optional<TaskGraph> read_dense_matrix(const TextFile& file, const Table& whole, bool is_surely_one);
/// The first task's number, if --columns gives it.
std::optional<int> chosen_base(const Table& table);

/// Moves to the first row that holds numbers, passing over titles and headers. False if there is none.
bool skip_to_numbers(LineReader& lines);

/// For a format in which one number can call up any number of tasks: memory should follow the file's size.
void require_few_silent_tasks(std::int64_t tasks, std::int64_t edges);

/// TaskGraph::from_adjacency(), with errors blamed on the task's line.
TaskGraph undirected_graph(const TextFile& file, Adjacency rows,
                           const std::vector<std::int32_t>& line_of_task);
} // namespace topomgr
