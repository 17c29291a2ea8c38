#pragma once
#include "topomgr/export.hpp"
#include "topomgr/network.hpp"

#include <functional>
#include <memory>
#include <string_view>

namespace topomgr {
/// Builds a network from what follows "name:" in a spec, or throws InputError. Any thread may call it.
using MakeNetwork = std::function<std::shared_ptr<const Network>(std::string_view parameters)>;

/// From now on, a machine "name:..." is what `make` builds. A name has lower-case letters, digits and
/// hyphens. It replaces an earlier one of its own, but never one that is built in. Safe from any thread.
TOPOMGR_API void register_network(std::string_view name, MakeNetwork make);

using RegisterNetwork = void (*)(std::string_view name, MakeNetwork make);
} // namespace topomgr

/// What a shared library defines to be listed in TOPOMGR_PLUGINS. It registers through `add`, because a
/// Python package holds a copy of topomgr of its own.
extern "C" TOPOMGR_API void topomgr_plugin(topomgr::RegisterNetwork add);
