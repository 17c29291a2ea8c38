#include "topomgr/io/hosts/launcher_host_files.hpp"

#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/io/text/cells.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/support/words.hpp"

#include <algorithm>
#include <utility>

namespace topomgr {
namespace {
std::int64_t slot_count(const LineReader& lines, std::string_view text) {
    return lines.whole_number(text, "a slot count", 0, limits::nodes);
}

void add_hosts(const LineReader& lines, std::string_view list, std::int64_t slots, HostRuns& runs) {
    in_context(lines.where(), [&] { runs.add(list, slots, lines.number()); });
}

/// The row's fields with commas between them, but none beside an "=".
std::string join_fields(const LineReader& lines) {
    std::string text;
    for (const std::string_view field : lines.fields()) {
        text.append(text.empty() || text.ends_with('=') || field.starts_with('=') ? "" : ",").append(field);
    }
    return text;
}

/// The "++cpus" among a Charm++ line's options, or else `cpus`. Only the first word after an option is sure
/// to be its value, as "++shell ssh -X" shows.
std::int64_t charm_cpus(const LineReader& lines, std::string_view options, std::int64_t cpus) {
    for (std::string_view word = take_word(options); !word.empty() && word[0] != '#';
         word = take_word(options)) {
        const std::string name = lower_case(word.substr(std::min(word.find_first_not_of('+'), word.size())));
        if (name == "cpus") {
            cpus = slot_count(lines, take_word(options));
        } else if (name == "setup") {
            break; // its command is the rest of the line
        } else if (word[0] == '+') {
            take_word(options);
        }
    }
    return cpus;
}
} // namespace

TextFile without_c_comments(const TextFile& file) {
    std::string text(file.text());
    for (std::size_t at = text.find_first_of("#/"); at < text.size(); at = text.find_first_of("#/", at + 1)) {
        const bool is_block = text.compare(at, 2, "/*") == 0;
        const bool is_line = text.compare(at, 2, "//") == 0 && (at == 0 || text[at - 1] != ':');
        if (is_block || is_line || text[at] == '#') {
            const std::size_t end =
                is_block ? text.find("*/", at + 2) : std::min(text.find('\n', at), text.size());
            if (end == text.npos) {
                fail("{}:{}: this comment is not closed; is the file cut short?", file.name(),
                     std::count(text.begin(), text.begin() + at, '\n') + 1);
            }
            if (text[at] != '#') {
                std::replace_if(
                    text.begin() + at, text.begin() + end + (is_block ? 2 : 0),
                    [](char c) { return c != '\n'; }, ' ');
            }
            at = end;
        }
    }
    return {file.name(), text};
}

void read_open_mpi_hosts(const LineReader& lines, HostRuns& runs) {
    const std::string text = join_fields(lines);
    Cells words = split_hostlist(text);
    // A rankfile's line gives its host one slot.
    if (words.size() > 1 && same_word(words[0], "rank") && words[1].find('=') != text.npos) {
        words = {words[1].substr(words[1].find('=') + 1)};
    }
    // Keys are for all the hosts since the last key or count.
    std::string hosts;
    std::optional<std::int64_t> slots, most;
    bool has_keys = false;
    const auto finish = [&] {
        if (slots > most.value_or(limits::nodes)) {
            lines.fail("{} slots are more than the limit of {}", *slots, *most);
        }
        add_hosts(lines, std::exchange(hosts, ""), slots.value_or(most.value_or(1)), runs);
        slots = most = std::nullopt;
        has_keys = false;
    };
    for (const std::string_view word : words) {
        const std::size_t equals = word.find('=');
        if (equals == word.npos) {
            if (has_keys && to_integer(word) && !to_integer(words[0])) {
                lines.fail("{} could be a host or a count", quoted(word));
            }
            if (has_keys) {
                finish();
            }
            const std::string_view host =
                word.substr(word.find('@') == word.npos ? word.starts_with('^') : word.find('@') + 1);
            word.starts_with('^') ? in_context(lines.where(), [&] { runs.exclude(host); })
                                  : void(hosts.append(host) += ',');
            continue;
        }
        const std::string key = plain_name(word.substr(0, equals));
        const bool is_count = is_among(key, "slots cpu count");
        if (hosts.empty() && !lines.fields()[0].starts_with('^')) {
            lines.fail("{} without a host", is_count ? "slots" : quoted(word));
        }
        if (is_count && (slots || hosts.find('*') != hosts.npos || std::ranges::count(hosts, ':') == 1)) {
            lines.fail("this host's slots are given twice");
        }
        if (is_count || is_among(key, "maxslots slotsmax maxcpu cpumax maxcount countmax")) {
            (is_count ? slots : most) = slot_count(lines, word.substr(equals + 1));
        } else if (!is_among(key, "port username user ifhn binding")) {
            lines.fail("a host file has no key {}; expected slots, max_slots, port or username",
                       quoted(word.substr(0, equals)));
        }
        has_keys = true;
    }
    finish();
}

bool is_charm_line(const LineReader& row) {
    const Cells& words = row.fields();
    std::string_view line = row.line();
    // A host may be named "host", as in "host slots=2".
    return words[0].starts_with("++") ||
           (words.size() > 1 && is_among(lower_case(take_word(line)), "host group") &&
            !to_integer(words[1]) && words[1].find('=') == line.npos &&
            (words.size() == 2 || !words[2].starts_with('=')));
}

HostRuns read_charm_nodelist(const TextFile& file) {
    HostRuns runs;
    std::int64_t usual_cpus = 1, group_cpus = 1;
    bool is_main = true;
    for (LineReader lines(file); lines.next_row();) {
        std::string_view rest = lines.line();
        const std::string command = lower_case(take_word(rest));
        const std::string_view name = take_word(rest);
        if (command.starts_with('+')) {
            usual_cpus = charm_cpus(lines, lines.line(), usual_cpus);
            group_cpus = charm_cpus(lines, lines.line(), group_cpus);
        } else if (command == "group" && !name.empty()) {
            is_main = same_word(name, "main");
            group_cpus = charm_cpus(lines, rest, usual_cpus);
        } else if (command != "host" || name.empty()) {
            lines.fail("expected 'group NAME' or 'host NAME' in a Charm++ node list, found {}",
                       quoted(lines.line()));
        } else if (is_main) {
            add_hosts(lines, name, charm_cpus(lines, rest, group_cpus), runs);
        }
    }
    if (runs.size() == 0) {
        fail("{}:1: this Charm++ node list has no host in the group 'main', which is the one that is read",
             file.name());
    }
    return runs;
}

bool is_grid_engine_line(const LineReader& row) {
    const Cells& words = row.fields();
    return words.size() >= 3 && to_integer(words[1]) &&
           (words[2].find('@') != std::string_view::npos || words[2].ends_with(".q") ||
            is_among(words.back(), "UNDEFINED <NULL>"));
}

HostRuns read_grid_engine_hostfile(const TextFile& file) {
    HostRuns runs;
    for (LineReader lines(file); lines.next_row();) {
        if (lines.fields().size() < 3) {
            lines.fail("expected Grid Engine's host, slots and queue, found {}; is the file cut short?",
                       quoted(lines.line()));
        }
        add_hosts(lines, lines.fields()[0], slot_count(lines, lines.fields()[1]), runs);
    }
    return runs;
}
} // namespace topomgr
