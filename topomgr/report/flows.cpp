#include "topomgr/report/flows.hpp"

#include "topomgr/scoring/all_pairs.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace topomgr::report {
namespace {
/// An all-to-all may have so many flows between end points, or else about so many uses of links.
constexpr double most_of_an_all_to_all = 300'000;
/// Each batch of senders costs a pass over all receivers.
constexpr double most_batches = 160;
} // namespace

/// One group's flows. The members at an end point are one party.
class FlowList::AllToAll {
public:
    AllToAll(FlowList& list, const Flow& each_pair, const Groups& groups, int group)
        : list_(list), graph_(list.tasks_.graph), each_pair_(each_pair),
          room_(most_of_an_all_to_all / groups.count()) {
        const std::vector<Endpoint>& ends = list.tasks_.ends(each_pair.memory).of_task;
        std::vector<Endpoint> members;
        for (const int rank : groups.members(group)) {
            members.push_back(ends[rank]);
            ranks_at_[ends[rank]].push_back(rank);
        }
        crowds_ = crowds_of(graph_, std::move(members));
        for (const auto& [end, ranks] : ranks_at_) {
            party_at_[end] = list.party_of(ranks);
        }
    }

    void add() {
        if (std::pow(crowds_.size(), 2) <= room_) {
            add_pairs(crowds_);
            return;
        }
        const auto add_leg = [&](const Crowd& crowd, bool inwards, const Route& leg, double messages) {
            const int party = party_at_[crowd.end];
            add_cut(inwards ? Flow::others : party, inwards ? party : Flow::others, messages / crowd.members,
                    {leg.uses.begin(), leg.uses.end()});
        };
        form_batches();
        visit_pairs_between_units(graph_, crowds_, add_leg, std::bind_front(&AllToAll::add_to_batches, this));
        for (Batch& batch : batches_) {
            std::vector<Use> uses;
            for (const auto& [link, messages] : batch.messages) {
                // Sums of either sign leave dust.
                if (messages > 1e-6) {
                    uses.push_back({graph_.link(link), messages});
                }
            }
            add_cut(list_.party_of(std::move(batch.ranks)), Flow::others_in_sum, 1, std::move(uses));
        }
        for (std::span<const Crowd> rest = crowds_; !rest.empty();) {
            const std::span<const Crowd> unit = first_unit(graph_, rest);
            add_pairs(unit);
            rest = rest.subspan(unit.size());
        }
    }

private:
    /// The senders under some consecutive switches.
    struct Batch {
        std::vector<std::int32_t> ranks;
        std::map<LinkId, double> messages;
    };

    void add_pairs(std::span<const Crowd> crowds) {
        for (const Crowd& from : crowds) {
            for (const Crowd& to : crowds) {
                if (from.end != to.end || from.members > 1) {
                    Flow& flow = list_.flows_.emplace_back(each_pair_);
                    flow.from = party_at_[from.end];
                    flow.to = party_at_[to.end];
                }
            }
        }
    }

    void add_cut(int from, int to, double messages, std::vector<Use> uses) {
        if (messages > 0) {
            list_.flows_.push_back({each_pair_.phase, from, to, each_pair_.memory,
                                    messages * each_pair_.bytes, static_cast<int>(list_.uses_.size())});
            list_.uses_.push_back(std::move(uses));
        }
    }

    /// As many as there is room for, judged by the links that one sender reaches.
    void form_batches() {
        const Network& network = graph_.network();
        std::vector<PortRanks> all;
        for (const Crowd& crowd : crowds_) {
            all.push_back({graph_.port(crowd.end), crowd.members});
            batch_at_[network.router_of(all.back().port.node)] = 0;
        }
        std::vector<LinkShare> shares;
        network.append_all_pairs(std::span(all).first(1), all, shares);
        const double count = std::clamp(room_ / static_cast<double>(shares.size() + 1), 1.0, most_batches);
        const auto size = static_cast<int>(std::ceil(static_cast<double>(batch_at_.size()) / count));
        int position = 0;
        for (auto& entry : batch_at_) {
            entry.second = position++ / size;
        }
        batches_.resize(batch_at_.rbegin()->second + 1);
        for (const auto& [end, ranks] : ranks_at_) {
            std::vector<std::int32_t>& batch =
                batches_[batch_at_[network.router_of(graph_.port(end).node)]].ranks;
            batch.insert(batch.end(), ranks.begin(), ranks.end());
        }
    }

    void add_to_batches(std::span<const PortRanks> from, std::span<const PortRanks> to, double sign) {
        std::map<int, std::vector<PortRanks>> senders;
        for (const PortRanks& sender : from) {
            senders[batch_at_[graph_.network().router_of(sender.port.node)]].push_back(sender);
        }
        for (const auto& [batch, some] : senders) {
            std::vector<LinkShare> shares;
            graph_.network().append_all_pairs(some, to, shares);
            for (const auto& [link, messages] : shares) {
                batches_[batch].messages[link] += sign * messages;
            }
        }
    }

    FlowList& list_;
    ResourceGraph& graph_;
    Flow each_pair_;
    double room_;
    std::vector<Crowd> crowds_;
    std::map<Endpoint, std::vector<std::int32_t>> ranks_at_;
    std::map<Endpoint, int> party_at_;
    std::map<RouterId, int> batch_at_;
    std::vector<Batch> batches_;
};

void FlowList::add(int phase, const Timeline& timeline, double repeats) {
    std::vector<Flow> sends;
    for (const Timeline::Entry& entry : timeline.entries) {
        const Messages& messages = entry.messages;
        const auto flow = [&](int from, int to, std::int64_t bytes) {
            return Flow{phase, from, to, messages.memory,
                        static_cast<double>(bytes) * messages.unit_bytes * entry.repeats * repeats};
        };
        messages.for_each_send([&](int from, int to, std::int64_t bytes, std::int64_t /*count*/) {
            sends.push_back(flow(from, to, bytes));
        });
        for (int group = 0; messages.round.to_each > 0 && group < messages.groups.count(); ++group) {
            AllToAll(*this, flow(0, 0, messages.round.to_each), messages.groups, group).add();
        }
    }
    const auto pair_of = [](const Flow& flow) { return std::tuple(flow.from, flow.to, flow.memory); };
    std::ranges::sort(sends, {}, pair_of);
    for (std::size_t index = 0; index < sends.size(); ++index) {
        if (index > 0 && pair_of(sends[index]) == pair_of(sends[index - 1])) {
            flows_.back().bytes += sends[index].bytes;
        } else {
            flows_.push_back(sends[index]);
        }
    }
}

int FlowList::party_of(std::vector<std::int32_t> ranks) {
    if (ranks.size() == 1) {
        return ranks.front();
    }
    std::ranges::sort(ranks);
    sets_.push_back(std::move(ranks));
    return tasks_.mapping.task_count() + static_cast<int>(sets_.size()) - 1;
}

std::pair<Endpoint, Endpoint> FlowList::ends(const Flow& flow) const {
    const std::vector<Endpoint>& of_rank = tasks_.ends(flow.memory).of_task;
    const auto end_of = [&](std::size_t party) {
        return of_rank[party < of_rank.size() ? party : sets_[party - of_rank.size()].front()];
    };
    return {end_of(flow.from), end_of(flow.to)};
}

std::span<const Use> FlowList::uses(const Flow& flow) const {
    if (!flow.is_pair()) {
        return uses_[flow.uses];
    }
    const auto [from, to] = ends(flow);
    return tasks_.graph.route(from, to).uses;
}
} // namespace topomgr::report
