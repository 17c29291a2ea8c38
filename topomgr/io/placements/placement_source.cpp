#include "topomgr/io/placements/placement_source.hpp"

#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/placements/placement_formats.hpp"
#include "topomgr/io/placements/placement_readers.hpp"
#include "topomgr/io/placements/rankfile.hpp"
#include "topomgr/io/text/table.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace topomgr {
namespace {
using Formats = std::vector<std::string>;
constexpr std::size_t bgq_fields = 6;

bool is_number(std::string_view text) {
    return to_whole_number(text).has_value();
}

bool is_number_or_range(std::string_view field) {
    const std::size_t dash = field.find('-', 1);
    return is_number(field.substr(0, dash)) && (dash == field.npos || is_number(field.substr(dash + 1)));
}

bool speaks_of_hosts(std::string_view title) {
    const std::string words = lower_case(title);
    return std::ranges::any_of(std::array{"host", "node", "nid"},
                               [&](const char* word) { return words.find(word) != words.npos; });
}

/// A spec's hosts are numbers too. Where commas divide the row, it takes the rest of the file to tell.
Formats formats_of_numbers(std::span<const std::string_view> numbers) {
    if (!std::ranges::all_of(numbers, is_number)) {
        return {"cray"};
    }
    const std::string by_width = numbers.size() == bgq_fields ? "bgq" : numbers.size() == 2 ? "lammps" : "";
    const std::string_view row(numbers.front().data(), numbers.back().data());
    if (row.find_first_of(",;") != row.npos) {
        return by_width.empty() ? Formats{"cray"} : Formats{"cray", by_width};
    }
    return by_width.empty() ? Formats{"slots", "hostfile"} : Formats{by_width};
}

Formats formats_of(const TextFile& file) {
    LineReader lines(file);
    if (!lines.next_row()) {
        lines.fail("no tasks in this file");
    }
    const std::string_view comments(file.text().data(), lines.line().data());
    std::string_view title;
    for (; is_title(lines); lines.next_row()) {
        title = lines.line();
        if (!LineReader(lines).next_row()) {
            return {"hostfile"};
        }
    }
    if (comments.starts_with(slots_version_mark)) {
        return {"slots"};
    }
    if (is_rankfile_line(lines.line())) {
        return {"rankfile"};
    }
    if (comments.find("MPICH_RANK_ORDER") != comments.npos || file.name().ends_with("MPICH_RANK_ORDER")) {
        return {"cray"};
    }
    if (const std::string header = lower_case(lines.fields()[0]); header == "slot" || header == "slots") {
        return {"slots"};
    }
    const std::span numbers(lines.fields().data(), std::min(lines.fields().size(), bgq_fields));
    if (comments.starts_with("# hostfile") || speaks_of_hosts(title) ||
        !std::ranges::all_of(numbers, is_number_or_range)) {
        return {"hostfile"};
    }
    if (numbers.size() > 1 && !title.empty() && !title.starts_with("sep=")) {
        lines.fail(
            "no format has columns below a header, such as {}; give one slot on each line, or name the "
            "format as in cray:FILE, lammps:FILE or bgq:FILE",
            quoted(title));
    }
    return formats_of_numbers(numbers);
}
} // namespace

PlacementSource read_placement_source(const std::filesystem::path& path) {
    std::error_code absent;
    for (const std::string& format : placement_formats()) {
        if (path.native().starts_with(format + ":") && !std::filesystem::exists(path, absent)) {
            return {std::make_shared<const TextFile>(path.native().substr(format.size() + 1)), {format}};
        }
    }
    const auto file = std::make_shared<const TextFile>(path);
    return {file, formats_of(*file)};
}
} // namespace topomgr
