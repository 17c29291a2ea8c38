#pragma once
#include "mappers/base/bisector.hpp"
#include "mappers/base/domains.hpp"
#include "mappers/base/runner.hpp"

namespace topomgr {
struct HalvingStyle {
    BisectEffort effort;
    /// Whether distances between parts of a torus go round the back.
    bool wrap = false;
    /// The fraction of a part's load by which a cut may miss its balance.
    double slack = 0;
    /// How much edges that leave a part count beside those that its cut severs.
    float outside_weight = 0.5;
    /// More slack, in mean vertices, for graphs of clusters.
    double vertex_slack = 0;
};

/// Shares out the vertices of domains between their halves. Each cut knows where the neighbours outside it
/// have gone.
class Halver {
public:
    /// The domains must outlive it.
    Halver(const Sites& sites, const Domains& domains, const HalvingStyle& style, Random& random);

    /// Moves every vertex that is in one of `wholes` to a half of it. Each of them must have halves.
    void halve(const Graph& graph, const Labels& wholes, Labels& domain_of, Runner& runner);

private:
    struct Workspace {
        Bisector bisector;
        Graph part;
        std::vector<float> pull;
        const std::vector<char>* side = nullptr;
        /// The last domains looked up, and their pull.
        std::array<std::pair<int, float>, 64> memo{};
    };

    void cut(const Graph& graph, int whole, std::span<const std::int32_t> vertices, const Labels& domain_of,
             Workspace& space) const;
    [[nodiscard]] float anchor_pull(const Graph& graph, int vertex, int whole, float apart) const;

    /// In a tree, everything outside a domain is equally far from both its halves.
    bool independent_;
    HalvingStyle style_;
    const Domains& domains_;
    Random random_;
    /// The inverse of the domains' order.
    Labels rank_of_site_;
    /// Each vertex's place among those of its domain.
    Labels index_;
    std::vector<Workspace> workspaces_;
    bool hurry_ = false;
};
} // namespace topomgr
