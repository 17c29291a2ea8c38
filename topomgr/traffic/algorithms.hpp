#pragma once
#include "topomgr/traffic/phase.hpp"

#include <cstdint>
#include <span>
#include <vector>

/// Collectives as textbooks and libraries run them, among members that are numbered from 0.
namespace topomgr {
/// Messages that start together. The next round starts when all have arrived.
struct Round {
    std::vector<Edge> sends = {};
    std::int64_t repeats = 1;
    /// Bytes that a receiver then adds to its own.
    std::int64_t reduced = 0;
    /// Blocks that a sender gathers into its message.
    std::int64_t packed = 0;
    /// In place of `sends`: so many bytes from every member to every other.
    std::int64_t to_each = 0;
    /// A member starts each of those when the one before has arrived.
    bool in_turn = false;
};

std::span<const Algorithm> algorithms_for(Operation operation);
/// The algorithm must be one of the operation's.
std::vector<Round> rounds_of(Operation operation, Algorithm algorithm, int members, std::int64_t bytes);
/// Up a binomial tree to member 0.
std::vector<Round> reduce_rounds(int members, std::int64_t bytes);
/// Recursive doubling in which the members beyond a power of two hand in to the first ones. Libraries pair
/// off neighbours instead.
std::vector<Round> textbook_doubling(int members, std::int64_t bytes);
/// The sends of a round in every group.
std::vector<Edge> in_all_groups(std::span<const Edge> sends, const Groups& groups);

/// Rounded up, and so never 0.
inline std::int64_t part_of(std::int64_t bytes, std::int64_t parts) {
    return (bytes - 1) / parts + 1;
}
} // namespace topomgr
