#pragma once
#include "topomgr/mpi/interpose/calls.hpp"

namespace topomgr::interpose {
/// The processes that a channel's peers are ranks of.
class PeerGroup {
public:
    explicit PeerGroup(Channel channel) {
        if (channel.window != MPI_WIN_NULL) {
            PMPI_Win_get_group(channel.window, &group_);
        } else {
            (Shape(channel.comm).is_inter != 0 ? PMPI_Comm_remote_group : PMPI_Comm_group)(channel.comm,
                                                                                           &group_);
        }
    }
    PeerGroup(const PeerGroup&) = delete;
    PeerGroup& operator=(const PeerGroup&) = delete;
    ~PeerGroup() { PMPI_Group_free(&group_); }

    operator MPI_Group() const { return group_; }

    /// MPI_UNDEFINED for a process that the other group lacks.
    [[nodiscard]] int rank_in(MPI_Group other, int peer) const {
        int rank = MPI_UNDEFINED;
        PMPI_Group_translate_ranks(group_, 1, &peer, other, &rank);
        return rank;
    }

private:
    MPI_Group group_ = MPI_GROUP_NULL;
};
} // namespace topomgr::interpose
