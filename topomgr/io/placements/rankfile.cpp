#include "topomgr/io/placements/rankfile.hpp"

#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace topomgr {
namespace {
using Ranges = std::vector<RankLine::Range>;

/// "0-2,5"
Ranges read_ranges(const LineReader& lines, std::string_view list, const char* what) {
    const auto number = [&](std::string_view text, int low) {
        return static_cast<int>(lines.whole_number(trim(text), what, low, cpu_number_limit - 1));
    };
    Ranges ranges;
    for (const std::string_view range : split(list, ',')) {
        const std::size_t dash = range.find('-');
        const int first = number(range.substr(0, dash), 0);
        ranges.push_back({first, dash == range.npos ? first : number(range.substr(dash + 1), first)});
    }
    return ranges;
}

void read_slot(const LineReader& lines, std::string_view list, RankLine& rank) {
    rank.physical = list.starts_with('p') || list.starts_with('P');
    for (std::string_view text : split(list.substr(rank.physical ? 1 : 0), ';')) {
        RankLine::Cores& part = rank.parts.emplace_back();
        if (const std::size_t colon = text.find(':'); colon != text.npos) {
            if (rank.physical) {
                lines.fail("a physical slot is a CPU's number, with no package");
            }
            part.packages = read_ranges(lines, text.substr(0, colon), "a package");
            text.remove_prefix(colon + 1);
        }
        part.numbers = trim(text) == "*" ? Ranges{} : read_ranges(lines, text, "a core");
    }
}

/// What a number in a rankfile stands for: a core, with one of its CPUs or all.
struct Unit {
    int core;
    std::span<const int> cpus;
};
using Units = std::map<int, Unit>;

Units units_of(const NodeLayout& layout, std::optional<int> package, bool physical) {
    Units units;
    for (int core = 0; core < std::ssize(layout.cores); ++core) {
        const Core& each = layout.cores[core];
        if (physical) {
            for (const int& cpu : each.cpus) {
                units[cpu] = {core, {&cpu, 1}};
            }
        } else if (!package || layout.dies[each.die].package == package) {
            units.emplace(units.size(), Unit{core, each.cpus});
        }
    }
    return units;
}

/// Each once, or only nullopt if there are no ranges.
std::set<std::optional<int>> packages_in(const Ranges& ranges, const NodeLayout& layout) {
    std::set<std::optional<int>> packages;
    for (const auto& [first, last] : ranges) {
        for (int package = first; package <= last; ++package) {
            if (packages.insert(package).second && units_of(layout, package, false).empty()) {
                fail("{} has no package {}", quoted(layout.name), package);
            }
        }
    }
    return ranges.empty() ? std::set{std::optional<int>()} : packages;
}
} // namespace

Binding RankLine::binding(const NodeLayout& layout) const {
    std::set<int> cores;
    std::set<int> cpus;
    const auto take = [&](const Unit& unit) {
        cores.insert(unit.core);
        cpus.insert(unit.cpus.begin(), unit.cpus.end());
    };
    for (const Cores& part : parts) {
        for (const std::optional<int> package : packages_in(part.packages, layout)) {
            const Units units = units_of(layout, package, physical);
            if (part.numbers.empty()) {
                std::ranges::for_each(units, take, &Units::value_type::second);
            }
            for (const auto& [first, last] : part.numbers) {
                for (int number = first; number <= last; ++number) {
                    if (!units.contains(number)) {
                        fail("{} has no {} {}{}", quoted(layout.name), physical ? "CPU" : "core", number,
                             package ? " in that package" : "");
                    }
                    take(units.at(number));
                }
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
        if (listed.empty() &&
            (lines.line().find('=') == std::string_view::npos || lines.line().starts_with("sep="))) {
            continue; // a title
        }
        const std::string_view text = trim(lines.line().substr(0, lines.line().find('#')));
        const std::vector<std::string_view> parts = split(text, '=');
        const std::string_view middle = parts.size() == 3 ? trim(parts[1]) : "";
        const std::size_t gap = middle.find_last_of(" \t");
        const std::string key = gap == middle.npos ? "" : lower_case(middle.substr(gap + 1));
        if (!is_rankfile_line(text) || (key != "slot" && key != "slots")) {
            lines.fail("expected rank N=HOST slot=CORES, found {}", quoted(text));
        }
        RankLine rank{std::string(trim(middle.substr(0, gap))), lines.number(), {}};
        in_context(lines.where(), [&] { require_host_characters(rank.host, rank.host); });
        read_slot(lines, trim(parts[2]), rank);
        listed.emplace_back(lines.whole_number(trim(parts[0].substr(4)), "a rank", 0, limits::ranks),
                            std::move(rank));
    }
    if (listed.empty()) {
        fail("{}:1: expected lines of rank N=HOST slot=CORES", file.name());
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
