#pragma once
#include "topomgr/pmix/detail/client.hpp"

namespace topomgr::pmix {
/// The two all-gathers of a NodeRuntime. Every fence is of the whole job, as Slurm's server fails at others.
/// So a rank that waits for its node joins the fences of the leaders' all-gathers, which its own leader
/// announces. All nodes must make the same calls.
class Rounds {
public:
    explicit Rounds(const Client& client);

    std::vector<std::string> on_node(const std::string& own);
    std::vector<std::string> among_leaders(const std::string& own);

private:
    /// Returns whether the round is the leaders'. Only a leader's argument counts.
    bool start_round(bool is_of_leaders);
    void find_leaders();
    [[nodiscard]] std::vector<std::string> gather(const std::vector<int>& ranks, const std::string& key,
                                                  const std::string& own) const;

    const Client& client_;
    std::vector<int> neighbours_;
    /// Empty until they are needed.
    std::vector<int> leaders_;
    int rounds_ = 0;
    int rounds_on_node_ = 0;
};
} // namespace topomgr::pmix
