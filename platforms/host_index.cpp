#include "platforms/host_index.hpp"

#include "platforms/spec_names.hpp"
#include "topomgr/detail/fail.hpp"
#include "topomgr/detail/host_names.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>

namespace topomgr {
namespace {
std::string alias_of(std::string_view name) {
    const auto nid = parse_nid(name);
    return nid ? std::to_string(*nid) : lower_case(name);
}
} // namespace

void HostIndex::add(std::string_view name, NodeId node) {
    const auto [entry, is_new] = by_name_.emplace(lower_case(name), node);
    if (!is_new && entry->second != node) {
        fail("two nodes are named {}", quoted(name));
    }
    if (std::string alias = alias_of(without_domain(name)); is_new && alias != entry->first) {
        by_alias_.emplace(std::move(alias), std::pair(std::string(name), node));
    }
}

std::optional<NodeId> HostIndex::find(std::string_view name) const {
    if (const auto found = by_name_.find(lower_case(name)); found != by_name_.end()) {
        return found->second;
    }
    const auto [first, last] = by_alias_.equal_range(alias_of(name));
    if (first == last) {
        return std::nullopt;
    }
    if (const auto second = std::next(first); second != last) {
        const auto [a, b] = std::minmax(first->second.first, second->second.first);
        fail("{} could be {} or {}; give its full name", quoted(name), quoted(a), quoted(b));
    }
    return first->second.second;
}

bool is_host_name(std::string_view text) {
    return !text.empty() && text.front() != '-' && std::ranges::all_of(text, [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view(".-_:+@").find(char(c)) != std::string_view::npos;
    });
}

bool in_natural_order(std::string_view a, std::string_view b) {
    const auto take = [](std::string_view& text) {
        const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
        std::string_view piece = text.substr(0, std::max<std::size_t>(digits, 1));
        text.remove_prefix(piece.size());
        piece.remove_prefix(std::min(piece.find_first_not_of('0'), piece.size()));
        return std::tuple(digits == 0, piece.size(), piece);
    };
    std::string_view left = a;
    std::string_view right = b;
    while (!left.empty() && !right.empty()) {
        if (const auto order = take(left) <=> take(right); order != 0) {
            return order < 0;
        }
    }
    return left.empty() && right.empty() ? a < b : left.empty();
}
} // namespace topomgr
