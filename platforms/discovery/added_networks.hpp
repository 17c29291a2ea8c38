#pragma once
#include "topomgr/plugin.hpp"

#include <string>

namespace topomgr {
/// A family of networks that a program or a plug-in has registered. It lasts as long as the process.
struct AddedNetwork {
    /// With its colon.
    std::string prefix;
    MakeNetwork make;
    const AddedNetwork* earlier = nullptr;
};

void add_network(std::string prefix, MakeNetwork make);

/// Null if there is none. The first call loads the libraries in TOPOMGR_PLUGINS, or throws InputError.
const AddedNetwork* latest_added_network();
} // namespace topomgr
