#pragma once
#include "topomgr/mpi/interpose/calls.hpp"
#include "topomgr/mpi/record/chain.hpp"

#include <cstdint>
#include <optional>

/// From the ranks of any communicator or window to those of the world. Any thread may ask.
namespace topomgr::record {
using interpose::Channel;

/// Takes the group of all ranks, as MPI_Init or a session has it. `owner` tells those apart.
void open_world(std::uintptr_t owner, MPI_Group all);
/// Frees that group. Returns whether it was the last.
bool close_world(std::uintptr_t owner);

/// Empty for a process outside the world.
std::optional<std::int64_t> world_rank(Channel channel, int peer);
/// A number that all members of an intra-communicator arrive at without talking. The first call for a group
/// adds to `memberships`.
std::int64_t group_number(MPI_Comm comm);

struct Membership {
    std::int64_t group;
    int index;
};
inline constinit Chain<Membership> memberships;

/// Rises when a channel that was asked about is freed, after which its handle may stand for another.
inline constinit std::atomic<std::uint64_t> freed_channels = 0;
} // namespace topomgr::record
