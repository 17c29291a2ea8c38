#include "platforms/networks/base/host_index.hpp"

#include "platforms/networks/base/spec_names.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/host_names.hpp"

#include <algorithm>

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
    const std::string alias = alias_of(name);
    const auto [first, last] = by_alias_.equal_range(alias);
    if (first == last) {
        const auto number = by_name_.find(alias);
        return number == by_name_.end() ? std::nullopt : std::optional(number->second);
    }
    if (const auto second = std::next(first); second != last) {
        const auto [a, b] = std::minmax(first->second.first, second->second.first);
        fail("{} could be {} or {}; give its full name", quoted(name), quoted(a), quoted(b));
    }
    return first->second.second;
}
} // namespace topomgr
