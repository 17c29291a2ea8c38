#pragma once
#include "topomgr/network.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace topomgr {
/// Finds nodes by name, in any letter case. A node named with its domain answers to its short name too, and
/// one named as a Cray's nid to the bare number, and the other way round.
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
} // namespace topomgr
