#pragma once
#include "mappers/base/instance.hpp"

#include <algorithm>

namespace topomgr {
/// Picks where a vertex might go: to the site of the heavier of two neighbours, or next to that.
class Proposer {
public:
    Proposer(const Instance& instance, const Labels& site_of)
        : first_(instance.graph.first.data()), arcs_(instance.graph.arcs.data()),
          near_(instance.sites.near.data()), site_of_(site_of.data()),
          nearby_(static_cast<unsigned>(32 * std::min(0.75, 2.5 / instance.vertices_per_site()))) {}

    /// Reads bits 8 to 39. The vertex must have a neighbour.
    [[nodiscard]] int operator()(int vertex, std::uint64_t bits) const {
        const std::uint64_t degree = first_[vertex + 1] - first_[vertex];
        const Arc* one = arcs_ + first_[vertex] + ((((bits >> 16) & 0xfff) * degree) >> 12);
        const Arc* two = arcs_ + first_[vertex] + ((((bits >> 28) & 0xfff) * degree) >> 12);
        const int site = site_of_[(one + ((two - one) & -std::ptrdiff_t{two->weight > one->weight}))->to];
        const int beside = near_[site][(bits >> 8) % Sites::near_count];
        return site ^ ((site ^ beside) & -int{((bits >> 11) & 31) < nearby_});
    }

    /// Calls judge(vertex, from, to, bits) for each vertex whose proposal is to leave its site. Proposals are
    /// drawn a batch at a time, without branches, so that their memory accesses overlap.
    template <class Judge>
    void sweep(const Labels& vertices, Random& random, Judge judge) const {
        struct Draw {
            std::int32_t vertex;
            std::int32_t to;
            std::uint64_t bits;
        };
        constexpr std::size_t batch = 64;
        std::array<Draw, batch> draws;
        for (std::size_t begin = 0; begin < vertices.size(); begin += batch) {
            std::size_t count = 0;
            for (const int vertex :
                 std::span(vertices).subspan(begin, std::min(batch, vertices.size() - begin))) {
                const std::uint64_t bits = random.next();
                draws[count] = {vertex, (*this)(vertex, bits), bits};
                count += draws[count].to != site_of_[vertex] ? 1 : 0;
            }
            for (const Draw& draw : std::span(draws).first(count)) {
                if (const int from = site_of_[draw.vertex]; from != draw.to) {
                    judge(draw.vertex, from, draw.to, draw.bits);
                }
            }
        }
    }

private:
    const std::int32_t* first_;
    const Arc* arcs_;
    const std::array<std::int32_t, Sites::near_count>* near_;
    const std::int32_t* site_of_;
    /// In 32nds. With many vertices to a site, a neighbour's own is the only promising one.
    unsigned nearby_;
};
} // namespace topomgr
