#include "topomgr/pmix/detail/rounds.hpp"

#include "topomgr/support/image.hpp"

#include <algorithm>

namespace topomgr::pmix {
Rounds::Rounds(const Client& client) : client_(client), neighbours_(client.ranks_on_node()) {
    // A launcher that confuses its hosts gives another node's ranks. The rank can still report alone.
    if (!std::ranges::binary_search(neighbours_, client.rank())) {
        neighbours_ = {client.rank()};
    }
}

bool Rounds::start_round(bool is_of_leaders) {
    const std::string key = "round." + std::to_string(rounds_++);
    const bool leads = client_.rank() == neighbours_.front();
    if (leads) {
        client_.put(PMIX_LOCAL, key, is_of_leaders ? "leaders" : "node");
    }
    client_.fence(false);
    if (leads ? is_of_leaders : client_.get(neighbours_.front(), key) == "leaders") {
        client_.fence(true);
        return true;
    }
    return false;
}

std::vector<std::string> Rounds::gather(const std::vector<int>& ranks, const std::string& key,
                                        const std::string& own) const {
    std::vector<std::string> all(ranks.size());
    std::ranges::transform(ranks, all.begin(),
                           [&](int rank) { return rank == client_.rank() ? own : client_.get(rank, key); });
    return all;
}

void Rounds::find_leaders() {
    // The lowest rank that is on none of the nodes so far leads the next.
    std::vector<bool> is_placed(client_.job_size());
    for (int rank = 0; rank < std::ssize(is_placed); ++rank) {
        if (!is_placed[rank]) {
            leaders_.push_back(rank);
            for (const int neighbour : from_image<std::vector<int>>(client_.get(rank, "neighbours"))) {
                is_placed.at(neighbour) = true;
            }
        }
    }
}

std::vector<std::string> Rounds::on_node(const std::string& own) {
    const std::string key = "node." + std::to_string(rounds_on_node_++);
    client_.put(PMIX_LOCAL, key, own);
    while (start_round(false)) {
    }
    return gather(neighbours_, key, own);
}

std::vector<std::string> Rounds::among_leaders(const std::string& own) {
    const std::string key = "leaders." + std::to_string(rounds_);
    if (leaders_.empty()) {
        client_.put(PMIX_GLOBAL, "neighbours", to_image(neighbours_));
    }
    client_.put(PMIX_GLOBAL, key, own);
    start_round(true);
    if (leaders_.empty()) {
        find_leaders();
    }
    return gather(leaders_, key, own);
}
} // namespace topomgr::pmix
