#include "topomgr/scoring/fair_share.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <queue>

namespace topomgr {
namespace {
constexpr double infinity = std::numeric_limits<double>::infinity();
/// A round covers this part of the time that is left, and no less than `shortest_round` of the whole.
constexpr double round_part = 0.3;
constexpr double shortest_round = 0.05;
constexpr double rounding = 1e-9;

/// Time advances in about ten rounds, however many flows there are. In each, a resource hands out the bytes
/// that it can move, and a flow asks for no more than it has left, so one that ends early wastes nothing.
class Simulation {
public:
    Simulation(std::span<const Capacity> resources, std::span<Flow> flows,
               std::span<const Crossing> crossings)
        : flows_(flows), claims_(flows.size()), left_(flows.size()) {
        std::vector<std::int32_t> next(resources.size() + 1, 0);
        for (const Crossing& crossing : crossings) {
            next[crossing.index + 1] += int{resources[crossing.index].matters};
        }
        std::partial_sum(next.begin(), next.end(), next.begin());
        for (std::size_t index = 0; index < resources.size(); ++index) {
            if (next[index + 1] > next[index]) {
                shared_.push_back({&resources[index], next[index], next[index + 1]});
            }
        }
        members_.resize(next.back());
        for (std::int32_t index = 0, at = 0; index < std::ssize(flows); ++index) {
            Flow& flow = flows[index];
            bool is_member = false;
            for (; at < flow.end; ++at) {
                const auto [resource, fraction] = crossings[at];
                flow.top_rate = std::min(flow.top_rate, resources[resource].bandwidth / fraction);
                if (resources[resource].matters) {
                    members_[next[resource]++] = {index, fraction};
                    is_member = true;
                }
            }
            if (is_member) {
                left_[index] = flow.bytes;
                running_.push_back(index);
                now_ = std::min(now_, flow.start);
            }
        }
    }

    double run() {
        if (running_.empty()) {
            return 0;
        }
        double end = earliest_end();
        const double shortest = std::max(shortest_round * (end - now_), rounding * end);
        while (!shared_.empty() && end - now_ > shortest) {
            advance_to(now_ + std::max(shortest, round_part * (end - now_)));
            end = std::max(end, earliest_end());
        }
        return end;
    }

private:
    struct Shared {
        const Capacity* resource;
        std::int32_t begin;
        std::int32_t end;
        double load = 0;
        /// Bytes that it can move in this round.
        double room = 0;
    };
    /// What a flow asks for in this round; once it is settled, what it gets, and then the weight is 0.
    struct Claim {
        double bytes = 0;
        double weight = 0;
    };

    /// Also forgets finished flows, and resources that one flow has to itself, which its top rate covers.
    double earliest_end() {
        double end = now_;
        std::erase_if(running_, [&](int flow) { return left_[flow] == 0; });
        for (const int index : running_) {
            const Flow& flow = flows_[index];
            end = std::max(end, std::max(now_, flow.start) + left_[index] / flow.top_rate);
        }
        for (Shared& shared : shared_) {
            int kept = shared.begin;
            double load = 0;
            for (const Crossing member : members(shared)) {
                members_[kept] = member;
                kept += left_[member.index] > 0 ? 1 : 0;
                load += member.fraction * left_[member.index];
            }
            shared.end = kept;
            shared.load = load;
            if (load > 0) {
                end =
                    std::max(end, std::max(now_, shared.resource->opens) + load / shared.resource->bandwidth);
            }
        }
        std::erase_if(shared_, [](const Shared& shared) {
            return shared.end - shared.begin < 2 || shared.resource->bandwidth == infinity;
        });
        return end;
    }

    void advance_to(double then) {
        for (const int index : running_) {
            const Flow& flow = flows_[index];
            const double time = then - std::max(now_, flow.start);
            claims_[index] = {time > 0 ? std::min(left_[index], flow.top_rate * time) : 0, flow.weight};
        }
        settle_claims(then);
        for (const int flow : running_) {
            const double left = left_[flow] - claims_[flow].bytes;
            left_[flow] = left > rounding * flows_[flow].bytes ? left : 0;
        }
        now_ = then;
    }

    /// Progressive filling. Settling flows elsewhere only raises a resource's level, so a stale level is a
    /// lower bound, and needs correcting only when it comes to the top.
    void settle_claims(double then) {
        using Entry = std::pair<double, const Shared*>;
        std::vector<Entry> crowded;
        for (Shared& shared : shared_) {
            shared.room = shared.resource->bandwidth * (then - std::max(now_, shared.resource->opens));
            if (shared.room > 0 && shared.load > shared.room) {
                if (const double level = raised_level(shared, 0); level < infinity) {
                    crowded.emplace_back(level, &shared);
                }
            }
        }
        // Most are never corrected, and sorting them is far quicker than a heap.
        std::sort(crowded.begin(), crowded.end(), std::greater());
        std::priority_queue<Entry, std::vector<Entry>, std::greater<>> corrected;
        while (!crowded.empty() || !corrected.empty()) {
            const bool is_corrected =
                crowded.empty() || (!corrected.empty() && corrected.top() < crowded.back());
            const auto [stale, shared] = is_corrected ? corrected.top() : crowded.back();
            is_corrected ? corrected.pop() : crowded.pop_back();
            const double level = raised_level(*shared, stale);
            if (level <= stale * (1 + rounding)) {
                for (const Crossing member : members(*shared)) {
                    Claim& claim = claims_[member.index];
                    claim = {claim.weight > 0 ? std::min(claim.bytes, claim.weight * stale) : claim.bytes, 0};
                }
            } else if (level < infinity) {
                corrected.emplace(level, shared);
            }
        }
    }

    /// Bytes per unit of weight for the flows that want more than `level`; infinite if every claim fits.
    [[nodiscard]] double raised_level(const Shared& shared, double level) const {
        double asked = 0;
        double granted = 0;
        double weight = 0;
        for (const Crossing member : members(shared)) {
            const Claim claim = claims_[member.index];
            const bool wants_more = (claim.weight > 0) & (claim.bytes > claim.weight * level);
            const double hungry = member.fraction * static_cast<float>(wants_more);
            asked += member.fraction * claim.bytes;
            granted += (member.fraction - hungry) * claim.bytes;
            weight += hungry * claim.weight;
        }
        return weight > 0 && asked > shared.room * (1 + rounding) ? (shared.room - granted) / weight
                                                                  : infinity;
    }

    [[nodiscard]] std::span<const Crossing> members(const Shared& shared) const {
        return {members_.data() + shared.begin, members_.data() + shared.end};
    }

    std::span<Flow> flows_;
    std::vector<Claim> claims_;
    std::vector<double> left_;
    std::vector<Shared> shared_;
    /// Each index is a flow's.
    std::vector<Crossing> members_;
    std::vector<std::int32_t> running_;
    double now_ = infinity;
};
} // namespace

double fair_finish_time(std::span<const Capacity> resources, std::span<Flow> flows,
                        std::span<const Crossing> crossings) {
    return Simulation(resources, flows, crossings).run();
}
} // namespace topomgr
