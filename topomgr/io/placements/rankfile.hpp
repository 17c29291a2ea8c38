#pragma once
#include "topomgr/binding.hpp"
#include "topomgr/io/text/text_file.hpp"

namespace topomgr {
/// "rank 4=host slot=1:0-2" of an Open MPI rankfile.
struct RankLine {
    /// A name, or "+n3" for the fourth of the job's hosts.
    std::string host;
    std::int64_t line = 0;

    /// Never written out, so that a short line stays small.
    struct Range {
        int first;
        int last;
        auto operator<=>(const Range&) const = default;
    };
    /// Cores in hwloc's logical order, counted within each of the packages if there are any.
    struct Cores {
        std::vector<Range> packages;
        /// Empty for all of them.
        std::vector<Range> numbers;
        auto operator<=>(const Cores&) const = default;
    };
    /// Never empty.
    std::vector<Cores> parts;
    /// The numbers are the operating system's CPUs: "slot=p3".
    bool physical = false;

    /// Throws InputError for a core or package that the node lacks.
    [[nodiscard]] Binding binding(const NodeLayout& layout) const;
};

bool is_rankfile_line(std::string_view line);
/// By rank. Every rank below the highest must be there once.
std::vector<RankLine> read_rankfile(const TextFile& file);
} // namespace topomgr
