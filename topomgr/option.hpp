#pragma once
#include <string>
#include <string_view>

namespace topomgr {
/// Describes one text field of an options struct, so that the command line, the environment and the language
/// bindings all offer it under one name.
template <class Options>
struct Option {
    /// "node-layout" is the flag --node-layout and the variable TOPOMGR_NODE_LAYOUT.
    std::string_view name;
    /// What the value is, for help texts: "FILE". Empty for a switch, whose value is "1" or "0".
    std::string_view value_name;
    std::string_view help;
    std::string Options::*field;
};
} // namespace topomgr
