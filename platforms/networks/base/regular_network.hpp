#pragma once
#include "topomgr/network.hpp"

namespace topomgr {
/// A network that a spec describes and that has a router at every coordinate, so that a site's nodes can take
/// the place of its own.
class RegularNetwork : public Network {
public:
    /// The coordinates must be on the axes.
    [[nodiscard]] virtual NodeId first_node_at(std::span<const int> coordinates) const = 0;
    /// Those of assumptions() that hold whatever the nodes are.
    [[nodiscard]] virtual std::vector<std::string> wiring_assumptions() const { return assumptions(); }
};
} // namespace topomgr
