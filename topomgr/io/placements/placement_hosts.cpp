// The placements that name hosts: host files and rankfiles.
#include "topomgr/io/placements/placement_hosts.hpp"

#include "topomgr/io/hosts/allocation_file.hpp"
#include "topomgr/io/placements/placement_readers.hpp"
#include "topomgr/io/placements/placement_source.hpp"
#include "topomgr/io/placements/rankfile.hpp"
#include "topomgr/support/buckets.hpp"
#include "topomgr/support/plural.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace topomgr {
namespace {
/// The node of each rank, from anything with its host's name and line.
template <class Ranks, class Name>
std::vector<std::int32_t> nodes_of_ranks(const Ranks& ranks, Name name_of, const std::string& file,
                                         const Allocation& allocation) {
    std::unordered_map<NodeId, int> position;
    std::unordered_map<std::string, int> by_name;
    for (int node = 0; node < allocation.node_count(); ++node) {
        position.emplace(allocation.nodes()[node], node);
        by_name.emplace(allocation.host(node), node);
        by_name.emplace(fmt::format("+n{}", node), node);
    }
    const bool shares_slots = std::ssize(ranks) > allocation.slot_count();
    std::vector<int> held(allocation.node_count(), 0);
    std::vector<std::int32_t> nodes;
    for (const auto& rank : ranks) {
        const std::string& name = rank.*name_of;
        try {
            if (!by_name.contains(name)) {
                const auto found = position.find(allocation.network().node(name));
                if (found == position.end()) {
                    fail("{} is not one of the job's nodes", quoted(name));
                }
                by_name.emplace(name, found->second);
            }
            const int node = nodes.emplace_back(by_name[name]);
            if (++held[node] > allocation.slots_on(node) && !shares_slots) {
                fail("{} has more ranks than its {}; raise --ppn", quoted(name),
                     counted(allocation.slots_on(node), "slot"));
            }
        } catch (const InputError& error) {
            fail("{}:{}: {}", file, rank.line, error.what());
        }
    }
    return nodes;
}

Binding binding_of(const RankLine& rank, const NodeLayout& layout, const TextFile& file) {
    return in_context(fmt::format("{}:{}", file.name(), rank.line), [&] { return rank.binding(layout); });
}

/// The places on one node whose cores are those of these ranks; empty unless each rank has one. Without a
/// layout, a place is taken for the core of its number.
std::vector<int> matching_places(const std::vector<RankLine>& all, std::span<const std::int32_t> ranks,
                                 int node, const Allocation& allocation, const TextFile& file) {
    const BoundNode* inside = allocation.inside(node);
    std::multimap<std::vector<int>, int> free_places;
    for (int place = 0; place < allocation.slots_on(node); ++place) {
        free_places.emplace(inside != nullptr ? inside->bindings[place].cores : std::vector{place}, place);
    }
    std::vector<int> places;
    for (const int rank : ranks) {
        const RankLine::Cores& first = all[rank].parts.front();
        const auto key = inside != nullptr ? binding_of(all[rank], *inside->layout, file).cores
                         : !first.packages.empty() || first.numbers.empty()
                             ? std::vector<int>{}
                             : std::vector{first.numbers.front().first};
        const auto found = free_places.lower_bound(key);
        if (found == free_places.end() || found->first != key) {
            return {};
        }
        places.push_back(found->second);
        if (std::ssize(all) <= allocation.slot_count()) {
            free_places.erase(found);
        }
    }
    return places;
}

/// Ranks whose cores are not those of the node's slots take the slots in the order of their cores.
SlotList place_ranks(const std::vector<RankLine>& all, const TextFile& file, const Allocation& allocation) {
    const Buckets ranks_on(nodes_of_ranks(all, &RankLine::host, file.name(), allocation),
                           allocation.node_count());
    SlotList slots(all.size());
    for (int node = 0; node < allocation.node_count(); ++node) {
        std::vector<std::int32_t> ranks(ranks_on[node].begin(), ranks_on[node].end());
        const std::vector<int> places = matching_places(all, ranks, node, allocation, file);
        if (places.empty()) {
            std::ranges::stable_sort(ranks, [&](int a, int b) { return all[a].parts < all[b].parts; });
        }
        for (int index = 0; index < std::ssize(ranks); ++index) {
            slots[ranks[index]] =
                allocation.slot_at(node, places.empty() ? index % allocation.slots_on(node) : places[index]);
        }
    }
    return slots;
}
} // namespace

SlotList read_hostfile(const PlacementSource& source, const Allocation& allocation) {
    std::vector<int> held(allocation.node_count(), 0);
    SlotList slots;
    for (const int node : nodes_of_ranks(read_allocation_file(*source.file, source.options, HostsOf::ranks),
                                         &HostMention::name, source.file->name(), allocation)) {
        slots.push_back(allocation.slot_at(node, held[node]++ % allocation.slots_on(node)));
    }
    return slots;
}

SlotList read_node_order(const PlacementSource& source, const Allocation& allocation) {
    SlotList slots;
    for (const int first : read_hostfile(source, allocation)) {
        const int node = allocation.node_of(first);
        if (allocation.place_of(first) > 0) {
            fail("{}: {} is listed twice", source.file->name(), quoted(allocation.host(node)));
        }
        for (int place = 0; place < allocation.slots_on(node); ++place) {
            slots.push_back(allocation.slot_at(node, place));
        }
    }
    return slots;
}

SlotList read_rankfile_slots(const PlacementSource& source, const Allocation& allocation) {
    return place_ranks(read_rankfile(*source.file), *source.file, allocation);
}

std::vector<std::string> read_placement_hosts(const PlacementSource& source) {
    std::vector<std::string> hosts;
    if (source.format == "hostfile") {
        // read_hostfile() will tell what is inferred.
        TableOptions options = source.options;
        options.on_inference = nullptr;
        for (HostMention& mention : read_allocation_file(*source.file, options, HostsOf::ranks)) {
            hosts.push_back(std::move(mention.name));
        }
    } else if (source.format == "rankfile") {
        for (RankLine& rank : read_rankfile(*source.file)) {
            hosts.push_back(std::move(rank.host));
        }
    }
    const auto is_relative = [](const std::string& host) { return host.starts_with("+n"); };
    return std::ranges::any_of(hosts, is_relative) ? std::vector<std::string>{} : hosts;
}

Allocation with_placement_cores(const PlacementSource& source, const Allocation& allocation) {
    if (allocation.inside(0) == nullptr || source.format != "rankfile") {
        return allocation;
    }
    const TextFile& file = *source.file;
    const std::vector<RankLine> ranks = read_rankfile(file);
    const SlotList slots = place_ranks(ranks, file, allocation);
    std::vector<std::shared_ptr<BoundNode>> nodes(allocation.node_count());
    for (int node = 0; node < allocation.node_count(); ++node) {
        if (const BoundNode* inside = allocation.inside(node)) {
            nodes[node] = std::make_shared<BoundNode>(*inside);
        }
    }
    bool changed = false;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        if (BoundNode* node = nodes[allocation.node_of(slots[rank])].get()) {
            Binding& binding = node->bindings[allocation.place_of(slots[rank])];
            Binding given = binding_of(ranks[rank], *node->layout, file);
            if (given.cores != binding.cores || ranks[rank].physical) {
                binding.cores = std::move(given.cores);
                binding.cpus = std::move(given.cpus);
                changed = true;
            }
        }
    }
    return changed ? allocation.with_insides({nodes.begin(), nodes.end()}) : allocation;
}
} // namespace topomgr
