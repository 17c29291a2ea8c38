#include "mappers/portfolio/contest.hpp"

#include <bit>
#include <mutex>

namespace topomgr {
Placement run_contest(std::string_view phase, int jobs, int vertices, const Team& team, Runner& runner,
                      const std::function<Placement(int)>& job) {
    const int turns = (jobs - team.member + team.size - 1) / team.size;
    if (!phase.empty()) {
        runner.begin(phase, turns);
    }
    const double last_call = 0.6 * runner.time_left();
    std::mutex keeping;
    Placement best;
    int winner = INT32_MAX;
    runner.for_each(turns, [&](int turn) {
        const int index = team.member + turn * team.size;
        if (index > 0 && (runner.out_of_time() || runner.time_left() < last_call)) {
            return;
        }
        Placement result = job(index);
        if (!phase.empty()) {
            runner.finish_step();
        }
        const std::lock_guard lock(keeping);
        if (std::pair(result.cost, index) < std::pair(best.cost, winner)) {
            best = std::move(result);
            winner = index;
        }
    });
    if (team.size == 1) {
        return best;
    }
    // Doubles that are not negative order as their bits do.
    Proposal proposal{std::bit_cast<std::int64_t>(best.cost), winner, std::move(best.site_of)};
    proposal.placement.resize(vertices);
    team.keep_best(proposal);
    return {std::move(proposal.placement), std::bit_cast<double>(proposal.cost)};
}
} // namespace topomgr
