#include "topomgr/io/graph_file.hpp"

#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topomgr {
namespace {
namespace fs = std::filesystem;

std::string extension_of(const fs::path& path) {
    return lower_case(
        (lower_case(path.extension().string()) == ".gz" ? path.stem() : path).extension().string());
}

/// Scotch's version number, alone on its row, with more to follow.
bool starts_like_scotch(const TextFile& file) {
    LineReader lines(file);
    return skip_to_numbers(lines) && lines.fields().size() == 1 && lines.fields()[0] == "0" &&
           lines.next_row();
}

/// By a format's own signature, or else by the file's name. Empty where only the shape of its numbers tells.
std::string_view format_of(const fs::path& path, const TextFile& file) {
    const std::string start = lower_case(file.text().substr(0, 1024));
    const std::string extension = extension_of(path);
    if (start.find("%matrixmarket") != std::string::npos || extension == ".mtx") {
        return "matrix-market";
    }
    if (start.find("# point to point") != std::string::npos || extension == ".prof") {
        return "openmpi";
    }
    if (starts_like_scotch(file) || extension == ".grf") {
        return "scotch";
    }
    if (start.starts_with('#') && start.find("\n# gmt ") != std::string::npos) {
        fail("{}:1: this is NetworkX's adjacency list; save the graph with write_edgelist", file.name());
    }
    return is_among(extension, ".graph .metis")          ? "metis"
           : extension == ".mat"                         ? "dense"
           : is_among(extension, ".edges .edgelist .el") ? "edges"
                                                         : "";
}
} // namespace

std::vector<std::string> graph_formats() {
    return {"metis", "scotch", "matrix-market", "dense", "edges", "openmpi"};
}

TaskGraph read_graph(const fs::path& path, std::string_view format) {
    return read_graph(path, format, {});
}

TaskGraph read_graph(const fs::path& path, std::string_view format, const TableOptions& options) {
    if (!format.empty() && std::ranges::count(graph_formats(), format) == 0) {
        fail("there is no graph format {}; the formats are {}", quoted(format),
             fmt::join(graph_formats(), ", "));
    }
    std::error_code unreadable;
    const fs::file_type type = fs::status(path, unreadable).type();
    if (format == "openmpi" ||
        (format.empty() && (type == fs::file_type::directory || type == fs::file_type::not_found))) {
        return read_openmpi_profiles(path);
    }
    const TextFile file(path);
    format = format.empty() ? format_of(path, file) : format;
    if (is_among(format, "metis scotch matrix-market") && !options["source"].empty()) {
        fail("{}: a {} file has no columns to pick; leave out --columns, or give --graph-format", file.name(),
             format);
    }
    return format == "metis"           ? read_metis(file)
           : format == "scotch"        ? read_scotch(file)
           : format == "matrix-market" ? read_matrix_market(file)
           : format == "openmpi"       ? read_openmpi_profiles(path)
                                       : read_traffic_table(file, options, format);
}
} // namespace topomgr
