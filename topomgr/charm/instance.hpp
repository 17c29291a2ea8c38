#pragma once
#include "topomgr/c/detail/bridge.hpp"
#include "topomgr/charm/request.hpp"
#include "topomgr/charm/spanningTree.h"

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

Request current_request();

/// Ascending. The library owns the list until the shared machine changes.
std::vector<int>& kept_pes_on(int host);
/// `make` runs once for each root and shared machine. No result is ever freed, as Charm++ holds on to them.
CmiSpanningTreeInfo& kept_tree(int root, const std::function<CmiSpanningTreeInfo(const Machine&)>& make);
} // namespace topomgr::charm
