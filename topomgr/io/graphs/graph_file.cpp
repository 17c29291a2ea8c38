#include "topomgr/io/graph_file.hpp"

#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
namespace fs = std::filesystem;

struct Format {
    std::string_view name;
    TaskGraph (*read)(const TextFile&);
    /// Those that settle the format of a file of bare numbers.
    std::array<std::string_view, 3> extensions;
};

constexpr std::array<Format, 5> file_formats{{{"metis", read_metis, {".graph", ".metis"}},
                                              {"scotch", read_scotch, {}},
                                              {"matrix-market", read_matrix_market, {}},
                                              {"dense", read_dense_matrix, {".mat"}},
                                              {"edges", read_edge_list, {".edges", ".edgelist", ".el"}}}};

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

/// A format's own signature decides first, then the file's name, and last the shape of its numbers.
TaskGraph read_by_content(const fs::path& path) {
    const TextFile file(path);
    const std::string start = lower_case(file.text().substr(0, 1024));
    const std::string extension = extension_of(path);
    if (start.find("%matrixmarket") != std::string::npos || extension == ".mtx") {
        return read_matrix_market(file);
    }
    if (start.find("# point to point") != std::string::npos || extension == ".prof") {
        return read_openmpi_profiles(path);
    }
    if (starts_like_scotch(file) || extension == ".grf") {
        return read_scotch(file);
    }
    for (const Format& format : file_formats) {
        if (!extension.empty() && std::ranges::count(format.extensions, extension) > 0) {
            return format.read(file);
        }
    }
    return read_bare_numbers(file);
}
} // namespace

std::vector<std::string> graph_formats() {
    std::vector<std::string> names;
    names.reserve(file_formats.size() + 1);
    for (const Format& format : file_formats) {
        names.emplace_back(format.name);
    }
    names.emplace_back("openmpi");
    return names;
}

TaskGraph read_graph(const fs::path& path, std::string_view format) {
    for (const Format& candidate : file_formats) {
        if (candidate.name == format) {
            return candidate.read(TextFile(path));
        }
    }
    if (!format.empty() && format != "openmpi") {
        fail("there is no graph format {}; the formats are {}", quoted(format),
             fmt::join(graph_formats(), ", "));
    }
    std::error_code unreadable;
    const fs::file_type type = fs::status(path, unreadable).type();
    const bool profiles =
        !format.empty() || type == fs::file_type::directory || type == fs::file_type::not_found;
    return profiles ? read_openmpi_profiles(path) : read_by_content(path);
}
} // namespace topomgr
