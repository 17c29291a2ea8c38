#include "topomgr/mpi/detail/team_mapping.hpp"

#include "mappers/renumbering/renumbering.hpp"
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/mpi/start_up.hpp"

#include <algorithm>
#include <array>

namespace topomgr::mpi {
namespace {
/// The best of more searches than these members make is hardly better.
constexpr int largest_team = 64;

/// The members that one search has candidates for. More would only hold copies of the graph, so they form
/// further crews, which search from other seeds.
int crew_size(Effort effort) {
    return effort == Effort::fast ? 2 : effort == Effort::normal ? 4 : 16;
}

/// Whole crews, or one that is short. What migration costs is not among the things that crews compare.
int team_size(int nodes, const MapOptions& options) {
    const int crew = crew_size(options.effort);
    const int crews = options.migration_cost > 0 ? 1 : std::clamp(nodes / crew, 1, largest_team / crew);
    return crews * crew;
}

/// Ends a member's mapping because another member has stopped.
struct Abandoned {};

/// The members' collective steps. A member that stops, well or badly, joins one last step to say so;
/// otherwise the others would wait for it forever.
class Ballot {
public:
    explicit Ballot(MPI_Comm team) : team_(team) {}

    void keep_best(Proposal& proposal) {
        const std::span<const Vote> votes = cast({1, proposal.cost, proposal.candidate});
        if (is_over_) {
            throw Abandoned{};
        }
        const auto best = std::min_element(votes.begin(), votes.end());
        proposal.cost = (*best)[1];
        proposal.candidate = static_cast<std::int32_t>((*best)[2]);
        broadcast(team_, static_cast<int>(best - votes.begin()), proposal.placement);
    }

    void leave() {
        if (!is_over_) {
            cast({0, 0, 0});
        }
    }

    [[nodiscard]] Team as_team() {
        return {rank_in(team_), size_of(team_), [this](Proposal& proposal) { keep_best(proposal); }};
    }

private:
    /// Whether the member goes on, then its cost and candidate.
    using Vote = std::array<std::int64_t, 3>;

    std::span<const Vote> cast(Vote own) {
        const std::span<Vote> votes = std::span(votes_).first(size_of(team_));
        TOPOMGR_MPI(MPI_Allgather, own.data(), 3, MPI_INT64_T, votes.data(), 3, MPI_INT64_T, team_);
        is_over_ = std::any_of(votes.begin(), votes.end(), [](const Vote& vote) { return vote[0] == 0; });
        return votes;
    }

    MPI_Comm team_;
    std::array<Vote, largest_team> votes_{};
    bool is_over_ = false;
};

/// Empty if another member stopped first.
std::optional<Renumbering> map_share(MPI_Comm team, std::vector<Edge> sends, const GraphMaker& make_graph,
                                     const Allocation& allocation, const MapOptions& given) {
    const int crew_number = rank_in(team) / crew_size(given.effort);
    const Split crew(team, crew_number, 0);
    broadcast(team, 0, sends);
    Ballot in_crew(crew);
    Ballot in_team(team);
    std::optional<Renumbering> result;
    std::exception_ptr failure;
    try {
        MapOptions options = given;
        options.seed += crew_number;
        options.team = in_crew.as_team();
        const TaskGraph graph = make_graph(sends);
        sends = std::vector<Edge>();
        const Renumbering own = renumber_ranks(graph, allocation, options);
        in_crew.leave();
        result = size_of(crew) == size_of(team)
                     ? own
                     : best_renumbering(own, graph, allocation, options, in_team.as_team());
    } catch (const Abandoned&) {
        result.reset();
    } catch (...) {
        failure = std::current_exception();
    }
    in_crew.leave();
    in_team.leave();
    if (failure) {
        std::rethrow_exception(failure);
    }
    return result;
}

/// Tells each rank its part of what rank 0 knows.
Reordered announce(MPI_Comm comm, const std::optional<Renumbering>& renumbering) {
    struct Summary {
        std::int64_t moved = 0;
        HopCost before, after;
    } summary;
    Reordered result;
    std::vector<std::array<int, 2>> parts;
    collectively(comm, [&] {
        if (rank_in(comm) != 0) {
            return;
        }
        summary = {0, renumbering->before, renumbering->after};
        result.placement = renumbering->placement;
        parts.resize(size_of(comm));
        for (int rank = 0; rank < std::ssize(parts); ++rank) {
            const int taker = renumbering->placement.slot_of(rank);
            parts[taker][0] = rank;
            parts[rank][1] = taker;
            summary.moved += taker != rank ? 1 : 0;
        }
    });
    std::array<int, 2> own{};
    TOPOMGR_MPI(MPI_Scatter, parts.data(), 2, MPI_INT, own.data(), 2, MPI_INT, 0, comm);
    TOPOMGR_MPI(MPI_Bcast, &summary, sizeof summary, MPI_BYTE, 0, comm);
    result.rank = own[0];
    result.send_to = own[1];
    result.moved = static_cast<int>(summary.moved);
    result.before = summary.before;
    result.after = summary.after;
    return result;
}
} // namespace

Reordered map_as_team(MPI_Comm comm, std::span<const Edge> own_sends, const GraphMaker& make_graph,
                      const MapOptions& options) {
    const TopoManager job = job_of(comm);
    const Location at = job.locate(rank_in(comm));
    const bool is_member = at.place == 0 && at.node < team_size(job.allocation().node_count(), options);
    const Split team(comm, is_member ? 0 : MPI_UNDEFINED, 0);
    std::vector<Edge> sends = gather(comm, own_sends);
    std::optional<Renumbering> renumbering;
    collectively(comm, [&] {
        if (is_member) {
            renumbering = map_share(team, std::move(sends), make_graph, job.allocation(), options);
        }
    });
    if (!everywhere(comm, !is_member || renumbering.has_value())) {
        throw InputError("the ranks passed different options");
    }
    return announce(comm, renumbering);
}
} // namespace topomgr::mpi
