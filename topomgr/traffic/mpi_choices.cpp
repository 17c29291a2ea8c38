#include "topomgr/traffic/mpi_choices.hpp"

#include "topomgr/traffic/algorithms.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace topomgr {
namespace {
constexpr std::int64_t kib = 1024;
constexpr std::int64_t mpich_short_broadcast = 12 * kib;

struct Band {
    std::int64_t from_bytes;
    Algorithm algorithm;
};
/// A row for 8 ranks, 16, 32 and so on. The first also serves fewer, and the last all more.
using Rules = std::vector<std::vector<Band>>;

/// A segmented ring counts as a ring, a binary tree as a binomial one, and a linear exchange with a bounded
/// number of messages in flight as linear.
const Rules& openmpi_rules(Operation operation) {
    using enum Algorithm;
    static const Rules allreduce{{{0, doubling}, {8 * kib, halving}},
                                 {{0, ring}, {64, doubling}, {4 * kib, halving}},
                                 {{0, ring}, {128, halving}},
                                 {{0, doubling}, {256 * kib, halving}},
                                 {{0, tree}, {128 * kib, doubling}, {256 * kib, halving}},
                                 {{0, tree}, {4 * kib, halving}},
                                 {{0, tree}, {2 * kib, doubling}, {16 * kib, halving}},
                                 {{0, tree}, {2 * kib, doubling}, {16 * kib, halving}},
                                 {{0, tree}, {2 * kib, ring}, {4 * kib, doubling}, {16 * kib, halving}},
                                 {{0, tree}, {2 * kib, ring}, {16 * kib, doubling}, {32 * kib, halving}}};
    static const Rules allgather{
        {{0, doubling}},
        {{0, doubling}},
        {{0, doubling}, {kib, neighbours}, {64 * kib, ring}},
        {{0, doubling}, {512, neighbours}, {64 * kib, ring}},
        {{0, doubling}, {512, neighbours}, {128 * kib, ring}, {512 * kib, neighbours}, {1024 * kib, ring}},
        {{0, doubling},
         {32, bruck},
         {128, doubling},
         {kib, neighbours},
         {128 * kib, ring},
         {512 * kib, neighbours},
         {1024 * kib, ring}},
        {{0, doubling}, {64, bruck}, {256, doubling}, {2 * kib, neighbours}},
        {{0, doubling},
         {4, bruck},
         {8, doubling},
         {16, bruck},
         {32, doubling},
         {256, bruck},
         {512, doubling},
         {4 * kib, neighbours}},
        {{0, bruck}, {32, doubling}, {128, bruck}, {512, doubling}, {4 * kib, neighbours}},
        {{0, doubling}, {2, bruck}, {8, doubling}, {16, bruck}, {512, doubling}, {4 * kib, neighbours}}};
    static const Rules reduce_scatter{{{0, halving}}};
    static const Rules alltoall{{{0, linear}},
                                {{0, linear}, {4, bruck}, {512, linear}},
                                {{0, bruck}, {512, linear}},
                                {{0, bruck}, {kib, linear}, {256 * kib, pairwise}},
                                {{0, bruck}, {kib, linear}, {256 * kib, pairwise}},
                                {{0, bruck}, {kib, linear}, {32 * kib, pairwise}},
                                {{0, bruck}, {512, linear}, {256 * kib, pairwise}},
                                {{0, bruck}, {512, linear}},
                                {{0, bruck}, {kib, linear}},
                                {{0, bruck}, {2 * kib, linear}}};
    static const Rules broadcast{
        {{0, knomial}, {8, tree}, {64, knomial}, {4 * kib, tree}, {32 * kib, linear}},
        {{0, knomial}, {4 * kib, tree}, {1024 * kib, scatter}},
        {{0, tree}, {2 * kib, knomial}},
        {{0, knomial}},
        {{0, tree}, {16 * kib, linear}, {32 * kib, tree}, {64 * kib, knomial}},
        {{0, knomial}, {16 * kib, tree}, {32 * kib, knomial}},
        {{0, knomial}, {16 * kib, tree}, {32 * kib, knomial}},
        {{0, knomial}, {512 * kib, scatter}},
        {{0, knomial}, {256 * kib, scatter}},
        {{0, knomial}, {8 * kib, tree}, {16 * kib, knomial}, {256 * kib, scatter}}};
    return *std::array{&allreduce, &allgather, &reduce_scatter, &alltoall, &broadcast}[int(operation)];
}
} // namespace

Algorithm openmpi_choice(Operation operation, int members, std::int64_t bytes) {
    const Rules& rules = openmpi_rules(operation);
    const auto row =
        std::clamp<std::ptrdiff_t>(std::bit_width(unsigned(members / 16)), 0, std::ssize(rules) - 1);
    const std::int64_t size = operation == Operation::allgather ? part_of(bytes, members) : bytes;
    const Algorithm choice = std::ranges::upper_bound(rules[row], size, {}, &Band::from_bytes)[-1].algorithm;
    constexpr int element_bytes = 4;
    const bool is_too_short = operation == Operation::allreduce && bytes / element_bytes < members;
    return choice == Algorithm::ring && is_too_short ? Algorithm::doubling : choice;
}

Algorithm mpich_choice(Operation operation, int members, std::int64_t bytes, double doubling_bytes) {
    using enum Algorithm;
    const bool is_power_of_two = std::has_single_bit(unsigned(members));
    constexpr int few = 8;
    switch (operation) {
    case Operation::allreduce:
        return static_cast<double>(bytes) <= doubling_bytes || bytes < members ? doubling : halving;
    case Operation::allgather:
        return bytes >= (is_power_of_two ? 512 : 80) * kib ? ring : is_power_of_two ? doubling : bruck;
    case Operation::reduce_scatter:
        return bytes < 512 * kib ? halving : pairwise;
    case Operation::alltoall:
        return bytes <= 256 && members >= few ? bruck : bytes <= 32 * kib ? linear : pairwise;
    default:
        if (bytes <= mpich_short_broadcast || members < few) {
            return tree;
        }
        return bytes <= 512 * kib && is_power_of_two ? scatter : ring;
    }
}

bool mpich_goes_by_node(Operation operation, std::int64_t bytes) {
    return operation == Operation::allreduce || (operation == Operation::broadcast && bytes <= 512 * kib);
}
} // namespace topomgr
