#pragma once
#include "topomgr/node_layout.hpp"
#include "topomgr/support/environment.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace topomgr {
/// What a layout assumes until the die of its network interface is given.
inline constexpr std::string_view gemini_die_assumption = "the Gemini is wired to die 0";

/// Decides which NICs carry traffic: those in the comma list `wanted`, or else the fastest kind that the
/// libraries' variables allow. `die` moves
/// them, or the interface of a layout that lists none, to that die. The devices must be named.
void choose_nics(NodeLayout& layout, std::string_view wanted, std::optional<int> die,
                 const Environment& environment);
} // namespace topomgr
