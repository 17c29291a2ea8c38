#pragma once
#include "topomgr/export.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// Expands Slurm's syntax, "nid[00008-00011,00020],rack[0-1]n[1-4]", keeping order, repeats and zero padding.
/// The rightmost bracket varies fastest. Commas and blanks separate names. A name holds letters, digits and
/// ".-_:+@" and does not start with "-", so it is safe in a launcher's file or command line.
TOPOMGR_API std::vector<std::string> expand_hostlist(std::string_view list);

/// A short list that expands to these names, in this order.
TOPOMGR_API std::string fold_hostlist(std::span<const std::string> hosts);
} // namespace topomgr
