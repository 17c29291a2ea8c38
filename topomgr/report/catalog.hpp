#pragma once
#include "topomgr/report/packet.hpp"
#include "topomgr/report/seating.hpp"
#include "topomgr/scoring/resource_graph.hpp"

#include <map>
#include <optional>
#include <tuple>

namespace topomgr::report {
/// A resource as the page knows it: one of the catalog's links, or one of its parts on a host.
struct ResourceKey {
    static constexpr int no_host = -1;

    std::int32_t host = no_host;
    std::int32_t index = 0;

    friend bool operator==(const ResourceKey&, const ResourceKey&) = default;
};

/// The resources that the page mentions. Each resource graph has ids of its own, and these numbers hold for
/// all of them. Alike hosts share their *parts*, such as the link from gpu0 to gpu1.
struct Catalog {
    const Seating& seating;
    Numbering<LinkId> links = {};
    /// Each as describe_part() gives it, in JSON.
    Numbering<std::string> parts = {};
};

/// A step's ends lack the host's name, as in "/gpu0". The end at the host's switch has no name at all.
Json describe_part(const Step& step, const Resource* resource);

/// Enters one graph's resources in a catalog, as they are asked for.
class ResourceKeys {
public:
    ResourceKeys(Catalog& all, ResourceGraph& resources) : catalog(all), graph(resources) {}

    ResourceKey operator[](ResourceId id);

    Catalog& catalog;
    ResourceGraph& graph;

private:
    std::vector<std::optional<ResourceKey>> keys_;
    std::map<std::tuple<const BoundNode*, Resource::Kind, int, double>, int> parts_;
};
} // namespace topomgr::report
