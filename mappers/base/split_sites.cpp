#include "mappers/base/split_sites.hpp"

#include "mappers/base/bisector.hpp"

#include <algorithm>

namespace topomgr {
namespace {
class Splitter {
public:
    Splitter(const Graph& graph, std::span<const Load> capacities, Random& random)
        : graph_(graph), capacities_(capacities), random_(random), index_(graph.size(), -1),
          part_of_(graph.size()) {}

    void split(std::span<std::int32_t> vertices, std::span<const std::int32_t> parts) {
        const auto capacity_of = [&](std::span<const std::int32_t> some) {
            Load sum = 0;
            for (const int part : some) {
                sum += capacities_[part];
            }
            return sum;
        };
        const bool one_each = vertices.size() <= parts.size() &&
                              std::ranges::all_of(parts, [&](int part) { return capacities_[part] == 1; });
        if (parts.size() == 1 || vertices.empty() || one_each) {
            for (std::size_t i = 0; i < vertices.size(); ++i) {
                part_of_[vertices[i]] = parts[one_each ? i : 0];
            }
            return;
        }
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            index_[vertices[i]] = static_cast<std::int32_t>(i);
        }
        extract(
            graph_, vertices, [&](int vertex) { return index_[vertex]; }, [](int, const Arc&) {}, piece_);
        const auto first = parts.first(parts.size() / 2);
        const auto second = parts.subspan(first.size());
        const LoadRange range =
            share_of_load(piece_.total_load(), capacity_of(first), capacity_of(second), 0.5);
        const std::vector<char>& side = bisector_.bisect(piece_, {}, range, {1, 1, 8}, random_);
        const auto middle = std::stable_partition(vertices.begin(), vertices.end(),
                                                  [&](int vertex) { return side[index_[vertex]] == 0; });
        for (const int vertex : vertices) {
            index_[vertex] = -1;
        }
        split({vertices.begin(), middle}, first);
        split({middle, vertices.end()}, second);
    }

    Labels take() { return std::move(part_of_); }

private:
    const Graph& graph_;
    std::span<const Load> capacities_;
    Random& random_;
    Labels index_;
    Labels part_of_;
    Graph piece_;
    Bisector bisector_;
};
} // namespace

Labels split_sites(const Graph& graph, const Labels& site_of, int sites, const Buckets& parts_of_site,
                   std::span<const Load> part_capacities, Random& random) {
    Splitter splitter(graph, part_capacities, random);
    const Buckets members(site_of, sites + 1);
    Labels vertices, with_room;
    for (int site = 0; site < sites; ++site) {
        vertices.assign(members[site].begin(), members[site].end());
        const auto parts = parts_of_site[site];
        with_room.clear();
        std::ranges::copy_if(parts, std::back_inserter(with_room),
                             [&](int part) { return part_capacities[part] > 0; });
        splitter.split(vertices, with_room.empty() ? parts : std::span<const std::int32_t>(with_room));
    }
    return splitter.take();
}
} // namespace topomgr
