#include "topomgr/report/catalog.hpp"

namespace topomgr::report {
Json describe_part(const Step& step, const Resource* resource) {
    const auto is = [&](Resource::Kind kind) { return resource != nullptr && resource->kind == kind; };
    return {{"kind", step.kind},
            {"from", is(Resource::Kind::ejection) ? "" : step.from},
            {"to", is(Resource::Kind::injection) ? "" : step.to},
            {"medium", step.medium},
            {"bandwidth", step.bandwidth},
            {"assumed", step.assumed}};
}

ResourceKey ResourceKeys::operator[](ResourceId id) {
    keys_.resize(graph.size());
    std::optional<ResourceKey>& key = keys_[id];
    if (key) {
        return *key;
    }
    const Resource& resource = graph[id];
    if (resource.kind == Resource::Kind::link) {
        return key.emplace(ResourceKey{.index = catalog.links[LinkId{resource.index}]});
    }
    const NodeId node = graph.node_with(id);
    const auto [part, is_new] =
        parts_.try_emplace({catalog.seating.inside(node), resource.kind, resource.index, resource.bandwidth});
    if (is_new) {
        Json entry = describe_part(graph.describe(id, [](NodeId) { return ""; }), &resource);
        entry["limit"] = limit_names[int(resource.limit)];
        entry["payload"] = resource.bandwidth;
        // Without a layout, a node's adapters all have one name.
        entry["lane"] = resource.kind == Resource::Kind::inside ? 0 : resource.index;
        part->second = catalog.parts[entry.dump(-1, ' ', false, Json::error_handler_t::replace)];
    }
    return key.emplace(ResourceKey{catalog.seating.host_of(node), part->second});
}
} // namespace topomgr::report
