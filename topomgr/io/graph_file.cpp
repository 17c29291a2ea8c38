#include "topomgr/io/graph_file.hpp"

#include "topomgr/detail/strings.hpp"
#include "topomgr/io/detail/graph_readers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
namespace fs = std::filesystem;

struct Format {
    std::string_view name;
    TaskGraph (*read)(const TextFile&);
};

constexpr std::array<Format, 5> file_formats{{{"metis", read_metis},
                                              {"scotch", read_scotch},
                                              {"matrix-market", read_matrix_market},
                                              {"dense", read_dense_matrix},
                                              {"edges", read_edge_list}}};

std::string extension_of(const fs::path& path) {
    return lower_case(
        (lower_case(path.extension().string()) == ".gz" ? path.stem() : path).extension().string());
}

/// A lone version number, then two rows of two.
bool looks_like_scotch(LineReader lines) {
    return lines.fields().size() == 1 && lines.fields()[0] == "0" && lines.next_row();
}

[[noreturn]] void refuse_as_ambiguous(const LineReader& lines, const char* first, const char* second) {
    lines.fail("this could be {} or {}; say which with --graph-format", first, second);
}

/// Two or three rows of as many numbers are a matrix if the diagonal is empty, and an edge list if the
/// numbers in the first two columns are small enough to be the ranks of so few edges.
TaskGraph read_tiny_square(const TextFile& file, const DenseShape& shape) {
    bool empty_diagonal = true;
    bool small_ranks = true;
    LineReader lines = shape.first_row;
    for (int row = 0; row < shape.rows; ++row, lines.next_row()) {
        for (int column = 0; column < std::ssize(lines.fields()); ++column) {
            const double value = to_real(lines.fields()[column]).value_or(0);
            empty_diagonal &= column != row || value == 0;
            small_ranks &= column >= 2 || value < 64;
        }
    }
    if (!empty_diagonal && !small_ranks) {
        refuse_as_ambiguous(shape.first_row, "a dense matrix", "an edge list");
    }
    return empty_diagonal ? read_dense_matrix(file) : read_edge_list(file);
}

/// METIS, a dense matrix or an edge list: three formats of bare numbers.
TaskGraph read_bare_numbers(const TextFile& file, const LineReader& first_row) {
    const std::size_t width = first_row.fields().size();
    std::optional<InputError> not_metis;
    if (width >= 2 && width <= 4 && first_row.fields()[0] != "0") {
        try {
            return read_metis(file);
        } catch (const InputError& error) {
            not_metis = error;
        }
    }
    const DenseShape shape = dense_shape(file);
    if (shape.rows == shape.columns) {
        const bool tiny =
            shape.rows <= 3 && !shape.labelled && shape.first_row.number() == first_row.number();
        LineReader titles(file);
        titles.next_row();
        const bool named_columns = titles.number() < first_row.number() && titles.fields().size() == width &&
                                   lower_case(file.text().substr(0, 200)).find("source") != std::string::npos;
        return !tiny || shape.rows == 1 ? read_dense_matrix(file)
               : named_columns          ? read_edge_list(file)
                                        : read_tiny_square(file, shape);
    }

    // What is left of a damaged METIS file must not pass for an edge list.
    bool even_rows = true;
    bool counts_from_one = true;
    const double most = to_real(first_row.fields()[0]).value_or(0);
    for (LineReader lines = first_row; lines.next_row();) {
        even_rows &= lines.fields().size() == width;
        for (const std::string_view field : lines.fields()) {
            counts_from_one &= field != "0" && (width != 2 || to_real(field).value_or(0) <= most);
        }
    }
    if (not_metis && counts_from_one && !even_rows) {
        throw InputError(*not_metis);
    }
    if (not_metis && counts_from_one && width == 2 && most >= static_cast<double>(shape.rows - 1)) {
        refuse_as_ambiguous(first_row, "an edge list", "a METIS graph that is damaged or cut short");
    }
    LineReader top(file);
    top.next_row();
    const bool has_header = top.number() < first_row.number();
    return width <= 3 || (has_header && shape.rows > 0 && width <= 8) ? read_edge_list(file)
                                                                      : read_dense_matrix(file);
}

TaskGraph read_by_content(const fs::path& path) {
    const TextFile file(path);
    const std::string start = lower_case(file.text().substr(0, 1024));
    const std::string extension = extension_of(path);
    if (start.find("%matrixmarket") != std::string::npos) {
        return read_matrix_market(file);
    }
    if (start.find("# point to point") != std::string::npos || extension == ".prof") {
        return read_openmpi_profiles(path);
    }
    LineReader first_row(file);
    if (!skip_to_numbers(first_row)) {
        if (const DenseShape shape = dense_shape(file); shape.labelled) {
            return read_dense_matrix(file);
        }
        fail("{}:1: no traffic in this file; the formats are {}", file.name(),
             fmt::join(graph_formats(), ", "));
    }
    if (looks_like_scotch(first_row)) {
        return read_scotch(file);
    }
    if (extension == ".graph" || extension == ".metis") {
        return read_metis(file);
    }
    if (extension == ".mat") {
        return read_dense_matrix(file);
    }
    if (extension == ".edges" || extension == ".edgelist" || extension == ".el") {
        return read_edge_list(file);
    }
    return read_bare_numbers(file, first_row);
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
