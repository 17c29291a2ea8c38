#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace topomgr {
/// A Cray node's place in the machine room: c<column>-<row>c<cage>s<slot>n<node>.
struct Cname {
    int column = 0;
    int row = 0;
    int cage = 0;
    int slot = 0;
    int node = 0;

    /// In any letter case; empty if the text is not a node's cname.
    static std::optional<Cname> parse(std::string_view text);
    [[nodiscard]] std::string text() const;
};

/// "nid00412"
std::string nid_host_name(int nid);
} // namespace topomgr
