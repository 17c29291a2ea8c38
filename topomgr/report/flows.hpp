#pragma once
#include "topomgr/scoring/timeline.hpp"

#include <span>
#include <vector>

namespace topomgr::report {
/// What a party sends to another in one phase, all by one route. A *party* is a rank or, from the number of
/// ranks on, one of the list's sets of ranks.
///
/// An all-to-all with too many pairs is cut where its routes enter and leave the network. Its flows then
/// have one party, and a list of what they use.
struct Flow {
    /// In place of a party: the other members of its all-to-all.
    static constexpr int others = -1;
    /// The same, where `bytes` is one pair's and the uses count the pairs, whichever members they are from.
    static constexpr int others_in_sum = -2;

    std::int32_t phase = 0;
    std::int32_t from = 0;
    std::int32_t to = 0;
    Memory memory = Memory::gpu_if_any;
    /// From each rank to each, over all repeats.
    double bytes = 0;
    /// Of a flow with one party, its entry among the lists of uses.
    std::int32_t uses = -1;

    [[nodiscard]] bool is_pair() const { return uses < 0; }
};

/// Who sends what to whom under one placement.
class FlowList {
public:
    explicit FlowList(PlacedTasks& tasks) : tasks_(tasks) {}

    void add(int phase, const Timeline& timeline, double repeats);

    [[nodiscard]] const std::vector<Flow>& flows() const { return flows_; }
    [[nodiscard]] const std::vector<std::vector<std::int32_t>>& sets() const { return sets_; }
    /// Of a flow between two parties.
    [[nodiscard]] std::pair<Endpoint, Endpoint> ends(const Flow& flow) const;
    /// Valid until the graph's next route.
    [[nodiscard]] std::span<const Use> uses(const Flow& flow) const;

private:
    class AllToAll;

    int party_of(std::vector<std::int32_t> ranks);

    PlacedTasks& tasks_;
    std::vector<Flow> flows_;
    std::vector<std::vector<std::int32_t>> sets_;
    std::vector<std::vector<Use>> uses_;
};
} // namespace topomgr::report
