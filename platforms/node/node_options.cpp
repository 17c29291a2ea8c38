#include "topomgr/node_options.hpp"

#include "platforms/node/presets.hpp"
#include "topomgr/detail/fail.hpp"
#include "topomgr/detail/strings.hpp"

#include <array>
#include <map>

namespace topomgr {
namespace {
BoundNode bind_packed(const std::shared_ptr<const NodeLayout>& layout, int slots) {
    if (slots > std::ssize(layout->cores)) {
        fail("{} ranks on a node need a core each, but {} has {}", slots, quoted(layout->name),
             layout->cores.size());
    }
    BoundNode node{layout, {}};
    for (int core = 0; core < slots; ++core) {
        node.bindings.push_back({{core}, layout->cores[core].cpus});
    }
    return node;
}
} // namespace

std::span<const Option<NodeOptions>> node_option_table() {
    static constexpr std::array<Option<NodeOptions>, 1> table{{
        {"node-layout", "LAYOUT", "xe6-interlagos, xe6-magnycours or xk7", &NodeOptions::node_layout},
    }};
    return table;
}

Allocation with_node_layouts(const Allocation& allocation, const NodeOptions& options) {
    if (options.node_layout.empty()) {
        return allocation;
    }
    auto preset = cray_preset(lower_case(options.node_layout));
    if (!preset) {
        fail("unknown node layout {}", quoted(options.node_layout));
    }
    const auto layout = std::make_shared<const NodeLayout>(std::move(*preset));
    std::map<int, std::shared_ptr<const BoundNode>> by_slot_count;
    std::vector<std::shared_ptr<const BoundNode>> insides;
    for (int node = 0; node < allocation.node_count(); ++node) {
        auto& bound = by_slot_count[allocation.slots_on(node)];
        if (!bound) {
            bound = std::make_shared<const BoundNode>(bind_packed(layout, allocation.slots_on(node)));
        }
        insides.push_back(bound);
    }
    return allocation.with_insides(std::move(insides));
}
} // namespace topomgr
