#include "topomgr/io/graph_file.hpp"

#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/io/recordings/profiles.hpp"
#include "topomgr/io/recordings/recording_format.hpp"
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

/// A job's own output may come first.
bool is_nccl_log(const TextFile& file) {
    return file.text().substr(0, 1 << 20).find(" NCCL INFO ") != std::string_view::npos;
}

/// By a format's own signature, or else by the file's name. Empty where only the shape of its numbers tells.
std::string_view format_of(const fs::path& path, const TextFile& file) {
    const std::string start = lower_case(file.text().substr(0, 1024));
    const std::string extension = extension_of(path);
    if (start.find("%matrixmarket") != std::string::npos || extension == ".mtx") {
        return "matrix-market";
    }
    if (start.find(recording_format::name) != std::string::npos) {
        return "recording";
    }
    if (is_nccl_log(file)) {
        return "nccl";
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

/// Of a folder, a trace or a prefix; empty for any other file, which is told by its content.
std::string_view format_of_name(const fs::path& path) {
    std::error_code unreadable;
    const fs::file_type type = fs::status(path, unreadable).type();
    if (type != fs::file_type::directory) {
        return type == fs::file_type::not_found ? "openmpi" : extension_of(path) == ".otf2" ? "otf2" : "";
    }
    const std::vector<fs::path> all = files_in(path, "");
    return !files_in(path, recording_format::extension).empty() ? "recording"
           : !files_in(path, ".otf2").empty()                   ? "otf2"
           : !files_in(path, ".prof").empty()                   ? "openmpi"
           : !all.empty() && is_nccl_log(TextFile(all.front())) ? "nccl"
                                                                : "recording";
}

/// The files of a folder, or the one file.
std::vector<fs::path> parts_of(const fs::path& path, std::string_view extension) {
    std::error_code unreadable;
    std::vector<fs::path> parts =
        fs::is_directory(path, unreadable) ? files_in(path, extension) : std::vector{path};
    if (parts.empty()) {
        fail("{}: this folder holds no traffic; expected Open MPI profiles (PREFIX.RANK.prof), a recording, "
             "an OTF2 trace or NCCL's logs",
             path.string());
    }
    return parts;
}

Profile read_profile(const fs::path& path, std::string_view format, const TableOptions& options) {
    std::vector<TextFile> files;
    format = format.empty() ? format_of_name(path) : format;
    if (is_among(format, "recording nccl")) {
        for (const fs::path& part : parts_of(path, format == "nccl" ? "" : recording_format::extension)) {
            files.emplace_back(part);
        }
    } else if (!is_among(format, "openmpi otf2")) {
        files.emplace_back(path);
        format = format.empty() ? format_of(path, files[0]) : format;
    }
    if (!options["source"].empty() && !format.empty() && !is_among(format, "dense edges")) {
        fail("{}: a {} file has no columns to pick; leave out --columns, or give --graph-format",
             path.string(), format);
    }
    if (is_among(format, "recording nccl otf2")) {
        return format == "recording" ? read_recording(files)
               : format == "nccl"    ? read_nccl_logs(files)
                                     : read_otf2_trace(parts_of(path, ".otf2").front());
    }
    return {format == "metis"           ? read_metis(files[0])
            : format == "scotch"        ? read_scotch(files[0])
            : format == "matrix-market" ? read_matrix_market(files[0])
            : format == "openmpi"       ? read_openmpi_profiles(path)
                                        : read_traffic_table(files[0], options, format)};
}
} // namespace

std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
    std::vector<fs::path> files;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
        if (!entry.is_directory(unreadable) &&
            (extension.empty() || extension_of(entry.path()) == extension)) {
            files.push_back(entry.path());
        }
    }
    std::ranges::sort(files);
    return files;
}

std::vector<std::string> graph_formats() {
    return {"metis", "scotch", "matrix-market", "dense", "edges", "openmpi", "recording", "otf2", "nccl"};
}

TaskGraph read_graph(const fs::path& path, std::string_view format) {
    return read_traffic(path, format, {}).total();
}

Pattern read_traffic(const fs::path& path, std::string_view format, const TableOptions& options) {
    if (!format.empty() && std::ranges::count(graph_formats(), format) == 0) {
        fail("there is no graph format {}; the formats are {}", quoted(format),
             fmt::join(graph_formats(), ", "));
    }
    Profile profile = read_profile(path, format, options);
    for (const std::string& gap : profile.gaps) {
        if (options.on_inference) {
            options.on_inference(fmt::format("{}: {}", path.string(), gap));
        }
    }
    return std::move(profile.traffic);
}
} // namespace topomgr
