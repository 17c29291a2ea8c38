#pragma once
#include "topomgr/io/text/text_file.hpp"
#include "topomgr/task_graph.hpp"

#include <filesystem>
#include <vector>

namespace topomgr {
TaskGraph read_metis(const TextFile& file);
TaskGraph read_scotch(const TextFile& file);
TaskGraph read_matrix_market(const TextFile& file);
TaskGraph read_dense_matrix(const TextFile& file);
TaskGraph read_edge_list(const TextFile& file);
/// A folder of profiles, their common prefix, or any one of them.
TaskGraph read_openmpi_profiles(const std::filesystem::path& path);
/// Appends what one of a run's `ranks` sent and fetched.
void read_openmpi_profile(const TextFile& file, int rank, int ranks, std::vector<Edge>& sends);
/// Tells METIS, a dense matrix and an edge list apart, or refuses a file that could be two of them.
TaskGraph read_bare_numbers(const TextFile& file);

/// Whether a header names a sender's and a receiver's column.
bool has_edge_list_header(const TextFile& file);
/// Whether the file is a square matrix with a label before each row.
bool has_labelled_rows(const TextFile& file);

/// Moves to the first row that holds numbers, passing over titles and headers. False if there is none.
bool skip_to_numbers(LineReader& lines);

/// For a format in which one number can call up any number of tasks: memory should follow the file's size.
void require_few_silent_tasks(std::int64_t tasks, std::int64_t edges);

/// TaskGraph::from_adjacency(), with errors blamed on the task's line.
TaskGraph undirected_graph(const TextFile& file, Adjacency rows,
                           const std::vector<std::int32_t>& line_of_task);
} // namespace topomgr
