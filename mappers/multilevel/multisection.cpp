#include "mappers/multilevel/multisection.hpp"

#include "mappers/multilevel/dual_bisection.hpp"
#include "mappers/refine/refine.hpp"
#include "topomgr/support/buckets.hpp"

#include <numeric>

namespace topomgr {
namespace {
/// The fewest edges between parts: the best of some tries, each cut with slack, annealed and repaired.
Labels partition(const Instance& instance, double work, const Random& random, Runner& runner) {
    const int tries = static_cast<int>(std::clamp(std::sqrt(work / 60), 1.0, 16.0));
    const double each = work / tries;
    std::vector<Placement> results(tries);
    runner.for_each(tries, [&](int attempt) {
        if (attempt > 0 && runner.out_of_time()) {
            return;
        }
        Random own = random.fork(attempt);
        const int runs = static_cast<int>(std::clamp(each / 50, 1.0, 24.0));
        const HalvingStyle style{{runs, each < 30 ? 2 : 4, 30}, false, attempt % 2 == 0 ? 0 : 0.02};
        results[attempt] =
            anneal_or_keep(instance, dual_bisection(instance, style, own, runner), each * 0.3, own, runner);
        refine(instance, results[attempt], each * 0.3, own, runner);
    });
    Placement best;
    for (Placement& result : results) {
        best.keep_better(std::move(result));
    }
    return std::move(best.site_of);
}

class Multisection {
public:
    Multisection(const Instance& whole, double work, Runner& runner) : whole_(whole), runner_(runner) {
        const Sites& sites = whole.sites;
        std::vector<double> distances;
        for (std::size_t level = 0; level < sites.levels.size(); ++level) {
            int site = 1;
            while (sites.levels[level][site] == sites.levels[level][site - 1] ||
                   (level > 0 && sites.levels[level - 1][site] != sites.levels[level - 1][site - 1])) {
                ++site;
            }
            distances.push_back(sites.distance(site - 1, site));
        }
        for (std::size_t level = 0; level < distances.size(); ++level) {
            work_.push_back(std::sqrt(std::max(
                0.01, distances[level] - (level + 1 < distances.size() ? distances[level + 1] : 0))));
        }
        const double total = std::accumulate(work_.begin(), work_.end(), 0.0);
        for (double& share : work_) {
            share *= work / total;
        }
    }

    /// Places `graph` on the sites from `begin` to before `end`, which are one group of the level above.
    [[nodiscard]] Labels place(const Graph& graph, std::size_t level, int begin, int end,
                               const Random& random) const {
        if (end - begin == 1 || graph.size() == 0) {
            return Labels(graph.size(), begin);
        }
        const Labels& groups = whole_.sites.levels[level];
        const int count = groups[end - 1] - groups[begin] + 1;
        if (count == 1) {
            return place(graph, level + 1, begin, end, random);
        }
        std::vector<Load> capacities(count, 0);
        Labels first_site(count + 1, end);
        for (int site = end; site-- > begin;) {
            capacities[groups[site] - groups[begin]] += whole_.capacities[site];
            first_site[groups[site] - groups[begin]] = site;
        }
        const Labels part_of =
            partition({graph, Sites(count), capacities}, work_[level], random.fork(count), runner_);

        const Buckets members(part_of, count);
        Labels index(graph.size());
        for (int part = 0; part < count; ++part) {
            for (int i = 0; i < std::ssize(members[part]); ++i) {
                index[members[part][i]] = i;
            }
        }
        Labels site_of(graph.size());
        runner_.for_each(count, [&](int part) {
            Graph piece;
            extract(
                graph, members[part],
                [&](int vertex) { return part_of[vertex] == part ? index[vertex] : -1; },
                [](int, const Arc&) {}, piece);
            const Labels inner =
                place(piece, level + 1, first_site[part], first_site[part + 1], random.fork(part));
            for (std::size_t i = 0; i < inner.size(); ++i) {
                site_of[members[part][i]] = inner[i];
            }
        });
        return site_of;
    }

private:
    const Instance& whole_;
    Runner& runner_;
    std::vector<double> work_;
};
} // namespace

Labels multisection(const Instance& instance, double work, const Random& random, Runner& runner) {
    return Multisection(instance, work, runner).place(instance.graph, 0, 0, instance.sites.count, random);
}
} // namespace topomgr
