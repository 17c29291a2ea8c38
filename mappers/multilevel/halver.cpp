#include "mappers/multilevel/halver.hpp"

#include "topomgr/support/buckets.hpp"

#include <algorithm>

namespace topomgr {
namespace {
constexpr int widest_wave = 16;
}

Halver::Halver(const Sites& sites, const Domains& domains, const HalvingStyle& style, Random& random)
    : independent_(sites.kind == Sites::Kind::tree), style_(style), domains_(domains), random_(random.next()),
      rank_of_site_(Buckets(domains.order(), sites.count).all()), workspaces_(widest_wave) {}

/// A cut orients itself by those before it, so only far-apart cuts of a large level run at once. The waves
/// are the same for any number of threads.
void Halver::halve(const Graph& graph, const Labels& wholes, Labels& domain_of, Runner& runner) {
    if (wholes.empty()) {
        return;
    }
    const Buckets members(domain_of, domains_.size());
    Labels jobs = wholes;
    std::erase_if(jobs, [&](int whole) { return members[whole].empty(); });
    index_.resize(graph.size());
    for (const int whole : jobs) {
        for (int index = 0; const int vertex : members[whole]) {
            index_[vertex] = index++;
        }
    }
    const int count = static_cast<int>(jobs.size());
    const int width = std::clamp(independent_ ? count : count / 512, 1, widest_wave);
    const int waves = (count + width - 1) / width;
    for (int wave = 0; wave < waves; ++wave) {
        const int cuts = (count - wave + waves - 1) / waves;
        hurry_ = hurry_ || (wave % 64 == 0 && runner.out_of_time());
        runner.for_each(cuts, [&](int turn) {
            const int whole = jobs[wave + turn * waves];
            cut(graph, whole, members[whole], domain_of, workspaces_[turn]);
        });
        for (int turn = 0; turn < cuts; ++turn) {
            const int whole = jobs[wave + turn * waves];
            for (const int vertex : members[whole]) {
                domain_of[vertex] = domains_[whole].halves + (*workspaces_[turn].side)[index_[vertex]];
            }
        }
    }
}

void Halver::cut(const Graph& graph, int whole, std::span<const std::int32_t> vertices,
                 const Labels& domain_of, Workspace& space) const {
    const int first = domains_[whole].halves;
    const float apart =
        std::max(domains_.distance(first, first + 1, style_.wrap), 1e-3F) / style_.outside_weight;
    space.pull.assign(vertices.size(), 0);
    space.memo.fill({-1, 0});
    const auto index_of = [&](int vertex) { return domain_of[vertex] == whole ? index_[vertex] : -1; };
    const auto outside = [&](int index, const Arc& arc) {
        if (independent_) {
            return;
        }
        const int domain = domain_of[arc.to];
        auto& [known, pull] = space.memo[domain % space.memo.size()];
        if (known != domain) {
            known = domain;
            pull = (domains_.distance(first + 1, domain, style_.wrap) -
                    domains_.distance(first, domain, style_.wrap)) /
                   apart;
        }
        space.pull[index] += arc.weight * pull;
    };
    extract(graph, vertices, index_of, outside, space.part);
    for (std::size_t index = 0; index < vertices.size() && !graph.anchors.empty(); ++index) {
        space.pull[index] += anchor_pull(graph, vertices[index], whole, apart);
    }

    const Load load = space.part.total_load();
    const int sites = domains_[whole].end - domains_[whole].begin;
    const double slack = style_.slack + style_.vertex_slack / static_cast<double>(vertices.size());
    const LoadRange range =
        share_of_load(load, domains_[first].capacity, domains_[first + 1].capacity,
                      1.0 / std::bit_width(unsigned(sites - 1)), Load(static_cast<double>(load) * slack));
    Random random = random_.fork(whole);
    space.side = &space.bisector.bisect(space.part, space.pull, range,
                                        hurry_ ? BisectEffort{1, 1, 1} : style_.effort, random);
}

/// Towards the half that holds the vertex's anchor. A pin counts as a few times all its edges.
float Halver::anchor_pull(const Graph& graph, int vertex, int whole, float apart) const {
    const Domains::Domain& domain = domains_[whole];
    const Anchor& anchor = graph.anchors[vertex];
    const int rank = anchor.site < 0 ? -1 : rank_of_site_[anchor.site];
    if (rank < domain.begin || rank >= domain.end) {
        return 0;
    }
    float ties = 1;
    for (const Arc& arc : graph[vertex]) {
        ties += arc.weight;
    }
    const float strength = std::min(anchor.cost / apart, 4 * ties);
    return rank < domains_[domain.halves].end ? strength : -strength;
}
} // namespace topomgr
