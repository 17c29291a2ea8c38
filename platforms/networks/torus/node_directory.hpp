#pragma once
#include "topomgr/network.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// The nodes that a rule gives a grid of routers: what they are called, and where they attach.
class NodeDirectory {
public:
    virtual ~NodeDirectory() = default;
    [[nodiscard]] virtual std::vector<std::string> assumptions() const { return {}; }
    [[nodiscard]] virtual int count() const = 0;
    [[nodiscard]] virtual std::string name(int node) const = 0;
    [[nodiscard]] virtual std::string location(int /*node*/) const { return {}; }
    [[nodiscard]] virtual std::optional<int> find(std::string_view name) const = 0;
    [[nodiscard]] virtual bool is_compute(int /*node*/) const { return true; }
    /// As router_at() numbers them.
    [[nodiscard]] virtual int router(int node) const = 0;
    [[nodiscard]] virtual int first_node_at(std::span<const int> coordinates) const = 0;
    [[nodiscard]] virtual int port(int /*node*/) const { return 0; }
    [[nodiscard]] virtual int port_count() const { return 1; }
};

/// The first axis varies fastest.
inline int router_at(std::span<const Axis> axes, std::span<const int> coordinates) {
    int router = 0;
    for (std::size_t axis = axes.size(); axis-- > 0;) {
        router = router * axes[axis].extent + coordinates[axis];
    }
    return router;
}
} // namespace topomgr
