#pragma once
#include "topomgr/network.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace topomgr {
/// Finds nodes by name, in any letter case. A node named with its domain answers to its short name too, and
/// one named as a Cray's nid to the bare number.
class HostIndex {
public:
    void reserve(std::size_t names) { by_name_.reserve(names); }
    /// Throws InputError if another node has the name.
    void add(std::string_view name, NodeId node);
    /// Throws InputError for a short name that fits several nodes.
    [[nodiscard]] std::optional<NodeId> find(std::string_view name) const;

private:
    std::unordered_map<std::string, NodeId> by_name_;
    std::unordered_multimap<std::string, std::pair<std::string, NodeId>> by_alias_;
};

/// Whether a host list would read the text as exactly this one name.
bool is_host_name(std::string_view text);

/// Orders "n9" before "n10".
bool in_natural_order(std::string_view a, std::string_view b);
} // namespace topomgr
