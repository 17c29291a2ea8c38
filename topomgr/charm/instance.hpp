#pragma once
#include "topomgr/c/bridge.hpp"
#include "topomgr/charm/machine.hpp"

#include <cstdio>
#include <functional>

namespace topomgr::charm {
/// Runs a C call on the shared machine. Charm++'s calls return no status, so a failure goes to standard
/// error.
template <class Call>
void on_shared_machine(const char* name, const Call& call) noexcept {
    if (c::guarded([&] { call(*shared_machine()); }) != TOPOMGR_OK) {
        std::fprintf(stderr, "topomgr: %s: %s\n", name, topomgr_last_error());
    }
}

/// The calling process: as installed, or else as the launcher's variables say.
int own_process();

enum class List { pes_on_host, tree_edges };
/// A list that the library owns until the shared machine changes. `make` runs only the first time.
std::vector<int>& kept_list(List kind, int key, const std::function<std::vector<int>()>& make);
} // namespace topomgr::charm
