#pragma once
#include "topomgr/c/detail/bridge.hpp"
#include "topomgr/charm/machine.hpp"

#include <algorithm>
#include <cstdio>
#include <functional>
#include <type_traits>

namespace topomgr::charm {
/// The process's own, built on first use.
const std::shared_ptr<const Machine>& shared_machine();

/// Runs the body of a C call. Charm++'s calls return no status, so a failure goes to standard error.
template <class Call>
void reporting_failure(const char* name, const Call& call) noexcept {
    if (c::guarded(call) != TOPOMGR_OK) {
        std::fprintf(stderr, "topomgr: %s: %s\n", name, topomgr_last_error());
    }
}

template <class Call>
void on_shared_machine(const char* name, const Call& call) noexcept {
    reporting_failure(name, [&] { call(*shared_machine()); });
}

/// Gives a C call's results the values that they keep if it fails.
template <class Value>
void preset(Value* results, int count, std::type_identity_t<Value> value) noexcept {
    if (results != nullptr) {
        std::fill_n(results, count, value);
    }
}

/// The calling process: as installed, or else as the launcher's variables say.
int own_process();

enum class List { pes_on_host, tree_edges };
/// A list that the library owns until the shared machine changes. `make` runs only the first time.
std::vector<int>& kept_list(List kind, int key, const std::function<std::vector<int>()>& make);
} // namespace topomgr::charm
