#pragma once
#include <functional>
#include <string>

namespace topomgr {
/// What `discover` returns, or what it returned a moment ago in another of this user's processes that gave
/// the same key. Processes that come at once wait for the first, so that a node's ranks discover it only
/// once.
std::string discover_once(const std::string& key, const std::function<std::string()>& discover);
} // namespace topomgr
