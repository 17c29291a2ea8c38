#include "topomgr/io/detail/rankfile.hpp"

#include "topomgr/detail/checked.hpp"
#include "topomgr/detail/strings.hpp"
#include "topomgr/limits.hpp"

#include <algorithm>
#include <set>

namespace topomgr {
namespace {
constexpr int highest_core = UINT16_MAX;

/// "0-2,5", or "*" for none in particular.
std::vector<int> read_numbers(const LineReader& lines, std::string_view list) {
    std::vector<int> numbers;
    for (const std::string_view range :
         trim(list) == "*" ? std::vector<std::string_view>{} : split(list, ',')) {
        const std::size_t dash = range.find('-');
        const auto first = lines.whole_number(trim(range.substr(0, dash)), "a core", 0, highest_core);
        const auto last = dash == range.npos ? first
                                             : lines.whole_number(trim(range.substr(dash + 1)), "a core",
                                                                  first, highest_core);
        if (std::ssize(numbers) + last - first > highest_core) {
            lines.fail("too many cores: the limit is {}", highest_core + 1);
        }
        for (auto number = first; number <= last; ++number) {
            numbers.push_back(static_cast<int>(number));
        }
    }
    return numbers;
}

void read_slot(const LineReader& lines, std::string_view list, RankLine& rank) {
    rank.physical = list.starts_with('p') || list.starts_with('P');
    for (const std::string_view part : split(list.substr(rank.physical ? 1 : 0), ';')) {
        const std::size_t colon = part.find(':');
        if (colon == part.npos) {
            rank.parts.push_back({std::nullopt, read_numbers(lines, part)});
            continue;
        }
        if (rank.physical) {
            lines.fail("a physical slot is a CPU's number, with no package");
        }
        const std::vector<int> numbers = read_numbers(lines, part.substr(colon + 1));
        constexpr int most_packages = 64;
        for (const int package : read_numbers(lines, part.substr(0, colon))) {
            if (package >= most_packages) {
                lines.fail("expected a package below {}, found {}", most_packages, package);
            }
            rank.parts.push_back({package, numbers});
        }
    }
    if (rank.parts.empty()) {
        lines.fail("expected cores such as 0-3 or 1:0-3, found {}", quoted(list));
    }
}
} // namespace

Binding RankLine::binding(const NodeLayout& layout) const {
    std::set<int> cores;
    std::set<int> cpus;
    for (const Cores& part : parts) {
        // What the part's numbers index: each a core, and one CPU of it or all.
        std::vector<std::pair<int, std::vector<int>>> units;
        for (int core = 0; core < std::ssize(layout.cores); ++core) {
            const Core& each = layout.cores[core];
            for (const int cpu : physical ? each.cpus : std::vector<int>{}) {
                units.resize(std::max<std::size_t>(units.size(), cpu + 1));
                units[cpu] = {core, {cpu}};
            }
            if (!physical && (!part.package || layout.dies[each.die].package == part.package)) {
                units.emplace_back(core, each.cpus);
            }
        }
        if (units.empty()) {
            fail("{} has no package {}", quoted(layout.name), part.package.value_or(0));
        }
        for (const int number : part.numbers) {
            if (number >= std::ssize(units) || units[number].second.empty()) {
                fail("{} has no {} {}{}", quoted(layout.name), physical ? "CPU" : "core", number,
                     part.package ? " in that package" : "");
            }
        }
        for (int number = 0; number < std::ssize(units); ++number) {
            if (!units[number].second.empty() &&
                (part.numbers.empty() || std::ranges::count(part.numbers, number) > 0)) {
                cores.insert(units[number].first);
                cpus.insert(units[number].second.begin(), units[number].second.end());
            }
        }
    }
    return {{cores.begin(), cores.end()}, {cpus.begin(), cpus.end()}};
}

bool is_rankfile_line(std::string_view line) {
    const std::string start = lower_case(trim(line).substr(0, 5));
    return (start == "rank " || start == "rank\t") && line.find('=') != line.npos;
}

std::vector<RankLine> read_rankfile(const TextFile& file) {
    std::vector<std::pair<std::int64_t, RankLine>> listed;
    for (LineReader lines(file); lines.next_row();) {
        const std::string_view text = trim(lines.line().substr(0, lines.line().find('#')));
        const std::vector<std::string_view> parts = split(text, '=');
        const std::string_view middle = parts.size() == 3 ? trim(parts[1]) : "";
        const std::size_t gap = middle.find_last_of(" \t");
        const std::string key = gap == middle.npos ? "" : lower_case(middle.substr(gap + 1));
        if (!is_rankfile_line(text) || (key != "slot" && key != "slots")) {
            lines.fail("expected rank N=HOST slot=CORES, found {}", quoted(text));
        }
        RankLine rank{std::string(trim(middle.substr(0, gap))), lines.number(), {}};
        read_slot(lines, trim(parts[2]), rank);
        listed.emplace_back(lines.whole_number(trim(parts[0].substr(4)), "a rank", 0, limits::ranks),
                            std::move(rank));
    }
    std::ranges::stable_sort(listed, {}, [](const auto& entry) { return entry.first; });
    std::vector<RankLine> ranks;
    for (auto& [number, rank] : listed) {
        if (number < std::ssize(ranks)) {
            fail("{}:{}: rank {} is on line {} too", file.name(), rank.line, number, ranks.back().line);
        }
        if (number > std::ssize(ranks)) {
            fail("{}:{}: there is a rank {}, but no rank {}", file.name(), rank.line, number, ranks.size());
        }
        ranks.push_back(std::move(rank));
    }
    return ranks;
}
} // namespace topomgr
