#include "topomgr/io/hosts/hostlist.hpp"

#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>

namespace topomgr {
namespace {
constexpr std::string_view digits = "0123456789";
constexpr std::size_t most_digits = 18;
constexpr std::size_t longest_name = 255;

struct Range {
    std::int64_t first;
    std::int64_t last;
    std::size_t width;
};

/// Literal text, then a bracket unless `ranges` is empty.
struct Segment {
    std::string_view text;
    std::vector<Range> ranges;
};

bool is_number(std::string_view text) {
    return !text.empty() && text.size() <= most_digits && text.find_first_not_of(digits) == text.npos;
}

Range parse_range(std::string_view text) {
    const std::vector<std::string_view> ends = split(text, '-');
    const std::string_view first = trim(ends.front());
    const std::string_view last = trim(ends.back());
    if (ends.size() > 2 || !is_number(first) || !is_number(last)) {
        fail("expected a number or a range such as 8-11 in brackets, found {}", quoted(text));
    }
    const Range range{*to_integer(first), *to_integer(last), first.size()};
    if (range.last < range.first) {
        fail("the range {} runs backwards", quoted(text));
    }
    return range;
}

/// Returns the number of names that the pattern stands for.
std::int64_t parse_pattern(std::string_view pattern, std::vector<Segment>& segments) {
    if (pattern.starts_with('-')) {
        fail("a host name cannot start with '-', as {} does", quoted(pattern));
    }
    std::int64_t names = 1;
    std::size_t length = 0;
    for (std::string_view rest = pattern; !rest.empty();) {
        const std::size_t open = rest.find('[');
        Segment& segment = segments.emplace_back(Segment{rest.substr(0, open), {}});
        require_host_characters(segment.text, pattern);
        length += segment.text.size();
        if (open == rest.npos) {
            break;
        }
        const std::size_t close = rest.find(']', open);
        if (close == rest.npos) {
            fail("{} has a '[' without its ']'", quoted(pattern));
        }
        std::int64_t choices = 0;
        std::size_t widest = 0;
        for (const std::string_view text : split(rest.substr(open + 1, close - open - 1), ',')) {
            const Range& range = segment.ranges.emplace_back(parse_range(text));
            choices = within_limit(choices + range.last - range.first + 1, limits::nodes, "hosts");
            widest = std::max({widest, range.width, std::to_string(range.last).size()});
        }
        length += widest;
        names = within_limit(names * choices, limits::nodes, "hosts");
        rest.remove_prefix(close + 1);
    }
    within_limit(static_cast<std::int64_t>(length), longest_name, "characters in a host name");
    return names;
}

void expand(std::span<const Segment> segments, std::string name, std::vector<std::string>& hosts) {
    if (!segments.empty()) {
        name += segments.front().text;
    }
    if (segments.empty() || segments.front().ranges.empty()) {
        hosts.push_back(std::move(name));
        return;
    }
    for (const Range& range : segments.front().ranges) {
        for (std::int64_t number = range.first; number <= range.last; ++number) {
            expand(segments.subspan(1), fmt::format("{}{:0{}}", name, number, range.width), hosts);
        }
    }
}

struct NumberedName {
    std::string_view prefix;
    std::string_view number;

    explicit NumberedName(std::string_view name)
        : prefix(name.substr(0, name.find_last_not_of(digits) + 1)), number(name.substr(prefix.size())) {}
};

/// Returns the number of names in the list.
std::int64_t parse_list(std::string_view list, std::vector<std::vector<Segment>>& patterns) {
    std::int64_t total = 0;
    for (const std::string_view pattern : split_hostlist(list)) {
        total = within_limit(total + parse_pattern(pattern, patterns.emplace_back()), limits::nodes, "hosts");
    }
    return total;
}
} // namespace

std::vector<std::string_view> split_hostlist(std::string_view list) {
    std::vector<std::string_view> words;
    std::size_t start = 0;
    bool in_brackets = false;
    for (std::size_t at = 0; at <= list.size(); ++at) {
        const char c = at < list.size() ? list[at] : ',';
        in_brackets = at < list.size() && (c == '[' || (in_brackets && c != ']'));
        if (!in_brackets && std::string_view(", \t\r\n").find(c) != list.npos) {
            if (at > start) {
                words.push_back(list.substr(start, at - start));
            }
            start = at + 1;
        }
    }
    return words;
}

std::int64_t hostlist_size(std::string_view list) {
    std::vector<std::vector<Segment>> patterns;
    return parse_list(list, patterns);
}

std::vector<std::string> expand_hostlist(std::string_view list) {
    std::vector<std::vector<Segment>> patterns;
    std::vector<std::string> hosts;
    hosts.reserve(parse_list(list, patterns));
    for (const auto& segments : patterns) {
        expand(segments, "", hosts);
    }
    return hosts;
}

std::string fold_hostlist(std::span<const std::string> hosts) {
    const auto is_syntax = [](unsigned char c) { return c <= ' ' || c == ',' || c == '[' || c == ']'; };
    for (const std::string& host : hosts) {
        if (host.starts_with('-') || std::ranges::any_of(host, is_syntax)) {
            fail("a host list cannot hold the name {}", quoted(host));
        }
    }
    std::string list;
    for (std::size_t at = 0; at < hosts.size();) {
        const NumberedName head(hosts[at]);
        const auto joins = [&](std::size_t index) {
            return index < hosts.size() && NumberedName(hosts[index]).prefix == head.prefix &&
                   is_number(NumberedName(hosts[index]).number);
        };
        list += list.empty() ? "" : ",";
        if (!joins(at) || !joins(at + 1)) {
            list += hosts[at++];
            continue;
        }
        list.append(head.prefix) += '[';
        while (joins(at)) {
            const std::size_t first = at++;
            const std::string_view number = NumberedName(hosts[first]).number;
            for (std::int64_t next = *to_integer(number) + 1;
                 joins(at) && NumberedName(hosts[at]).number == fmt::format("{:0{}}", next, number.size());
                 ++next) {
                ++at;
            }
            list += number;
            if (at - first > 1) {
                list.append("-").append(NumberedName(hosts[at - 1]).number);
            }
            list += ',';
        }
        list.back() = ']';
    }
    return list;
}
} // namespace topomgr
