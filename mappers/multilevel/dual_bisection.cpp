#include "mappers/multilevel/dual_bisection.hpp"

#include "mappers/base/domains.hpp"
#include "topomgr/support/buckets.hpp"

#include <algorithm>

namespace topomgr {
namespace {
/// A domain, and the range of the vertex order that is in it.
struct Job {
    int domain;
    int begin;
    int end;
    /// Set by the cut.
    int middle = 0;
};

struct Workspace {
    Bisector bisector;
    Graph part;
    std::vector<float> pull;
    Labels second_half;
    /// The last domains looked up, and their pull.
    std::array<std::pair<int, float>, 64> memo{};
};

class DualBisection {
public:
    DualBisection(const Instance& instance, const DualBisectionStyle& style, Random& random)
        : graph_(instance.graph), independent_(instance.sites.kind == Sites::Kind::tree), style_(style),
          domains_(instance.sites, instance.capacities, random), random_(random.next()),
          order_(count_up(graph_.size())), position_(order_), domain_of_(graph_.size(), 0) {
        rank_of_site_ = Buckets(domains_.order(), instance.sites.count).all();
    }

    Labels run(Runner& runner) {
        std::vector<Job> jobs{{0, 0, graph_.size()}};
        std::vector<Workspace> workspaces(widest_wave);
        while (true) {
            std::erase_if(jobs, [&](const Job& job) {
                return domains_[job.domain].halves == 0 || job.begin == job.end;
            });
            if (jobs.empty()) {
                break;
            }
            cut_level(jobs, workspaces, runner);
            std::vector<Job> next;
            for (const Job& job : jobs) {
                next.push_back({domains_[job.domain].halves, job.begin, job.middle});
                next.push_back({domains_[job.domain].halves + 1, job.middle, job.end});
            }
            jobs = std::move(next);
        }
        for (std::int32_t& domain : domain_of_) {
            domain = domains_.order()[domains_[domain].begin];
        }
        return std::move(domain_of_);
    }

private:
    static constexpr int widest_wave = 16;

    /// A cut orients itself by those before it, so only far-apart cuts of a large level run at once. The
    /// waves are the same for any number of threads.
    void cut_level(std::vector<Job>& jobs, std::vector<Workspace>& workspaces, Runner& runner) {
        const int count = static_cast<int>(jobs.size());
        const int width = std::clamp(independent_ ? count : count / 512, 1, widest_wave);
        const int waves = (count + width - 1) / width;
        for (int wave = 0; wave < waves; ++wave) {
            const int members = (count - wave + waves - 1) / waves;
            hurry_ = hurry_ || (wave % 64 == 0 && runner.out_of_time());
            runner.for_each(members,
                            [&](int member) { cut(jobs[wave + member * waves], workspaces[member]); });
            for (int member = 0; member < members; ++member) {
                publish(jobs[wave + member * waves]);
            }
        }
    }

    void cut(Job& job, Workspace& space) {
        const int first = domains_[job.domain].halves;
        const std::span<std::int32_t> vertices(order_.data() + job.begin, order_.data() + job.end);
        const float apart =
            std::max(domains_.distance(first, first + 1, style_.wrap), 1e-3F) / style_.outside_weight;
        space.pull.assign(vertices.size(), 0);
        space.memo.fill({-1, 0});
        const auto index_of = [&](int vertex) {
            return domain_of_[vertex] == job.domain ? position_[vertex] - job.begin : -1;
        };
        const auto outside = [&](int index, const Arc& arc) {
            if (independent_) {
                return;
            }
            const int domain = domain_of_[arc.to];
            auto& [known, pull] = space.memo[domain % space.memo.size()];
            if (known != domain) {
                known = domain;
                pull = (domains_.distance(first + 1, domain, style_.wrap) -
                        domains_.distance(first, domain, style_.wrap)) /
                       apart;
            }
            space.pull[index] += arc.weight * pull;
        };
        extract(graph_, vertices, index_of, outside, space.part);
        for (std::size_t index = 0; index < vertices.size() && !graph_.anchors.empty(); ++index) {
            space.pull[index] += anchor_pull(vertices[index], domains_[job.domain], apart);
        }

        const Load load = space.part.total_load();
        const int sites = domains_[job.domain].end - domains_[job.domain].begin;
        const LoadRange range = share_of_load(load, domains_[first].capacity, domains_[first + 1].capacity,
                                              1.0 / std::bit_width(unsigned(sites - 1)),
                                              Load(static_cast<double>(load) * style_.slack));
        Random random = random_.fork(job.domain);
        const std::vector<char>& side = space.bisector.bisect(
            space.part, space.pull, range, hurry_ ? BisectEffort{1, 1, 1} : style_.effort, random);

        space.second_half.clear();
        job.middle = job.begin;
        for (std::size_t index = 0; index < vertices.size(); ++index) {
            (side[index] == 0 ? order_[job.middle++] : space.second_half.emplace_back()) = vertices[index];
        }
        std::copy(space.second_half.begin(), space.second_half.end(), order_.begin() + job.middle);
    }

    /// Towards the half that holds the vertex's anchor. A pin counts as a few times all its edges.
    [[nodiscard]] float anchor_pull(int vertex, const Domains::Domain& domain, float apart) const {
        const Anchor& anchor = graph_.anchors[vertex];
        const int rank = anchor.site < 0 ? -1 : rank_of_site_[anchor.site];
        if (rank < domain.begin || rank >= domain.end) {
            return 0;
        }
        float ties = 1;
        for (const Arc& arc : graph_[vertex]) {
            ties += arc.weight;
        }
        const float strength = std::min(anchor.cost / apart, 4 * ties);
        return rank < domains_[domain.halves].end ? strength : -strength;
    }

    void publish(const Job& job) {
        for (int at = job.begin; at < job.end; ++at) {
            position_[order_[at]] = at;
            domain_of_[order_[at]] = domains_[job.domain].halves + (at < job.middle ? 0 : 1);
        }
    }

    const Graph& graph_;
    /// In a tree, everything outside a domain is equally far from both its halves.
    bool independent_;
    const DualBisectionStyle& style_;
    Domains domains_;
    Random random_;
    Labels order_;
    Labels position_;
    Labels domain_of_;
    /// The inverse of the domains' order.
    Labels rank_of_site_;
    bool hurry_ = false;
};
} // namespace

Labels dual_bisection(const Instance& instance, const DualBisectionStyle& style, Random& random,
                      Runner& runner) {
    return DualBisection(instance, style, random).run(runner);
}
} // namespace topomgr
