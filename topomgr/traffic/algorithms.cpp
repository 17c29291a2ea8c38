#include "topomgr/traffic/algorithms.hpp"

#include "topomgr/support/checked.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

namespace topomgr {
namespace {
using Rounds = std::vector<Round>;

int power_of_two_in(int count) {
    return static_cast<int>(std::bit_floor(unsigned(count)));
}

std::int64_t bytes_of(std::int64_t blocks, std::int64_t block) {
    return checked_multiply(blocks, block, "a message");
}

/// Every member sends to partner(member), unless that is negative.
template <class Partner>
Round one_each(int members, std::int64_t bytes, Partner partner) {
    Round round;
    for (int member = 0; member < members; ++member) {
        if (const int to = partner(member); to >= 0) {
            round.sends.push_back({member, to, bytes});
        }
    }
    return round;
}

Round reducing(Round round) {
    round.reduced = round.sends.front().weight;
    return round;
}

Round backwards(Round round) {
    for (Edge& send : round.sends) {
        std::swap(send.from, send.to);
    }
    round.reduced = 0;
    return round;
}

Rounds in_sequence(Rounds first, Rounds second) {
    std::ranges::move(second, std::back_inserter(first));
    return first;
}

/// What undoes a gathering: the same messages, in the opposite order and direction.
Rounds mirrored(Rounds rounds) {
    std::ranges::reverse(rounds);
    for (Round& round : rounds) {
        round = backwards(std::move(round));
    }
    return rounds;
}

Round round_a_ring(int members, std::int64_t bytes) {
    Round round = one_each(members, part_of(bytes, members), [&](int at) { return (at + 1) % members; });
    round.repeats = members - 1;
    return round;
}

/// Runs among(a power of two) when the other members have handed their vectors in, and gives them the result.
template <class Among>
Rounds folded(int members, std::int64_t bytes, bool pairs_neighbours, Among among) {
    const int core = power_of_two_in(members);
    const int extra = members - core;
    Rounds rounds = among(core);
    if (extra == 0) {
        return rounds;
    }
    const auto member_at = [&](int index) {
        return pairs_neighbours ? index + std::min(index + 1, extra) : index;
    };
    for (Round& round : rounds) {
        for (Edge& send : round.sends) {
            send = {member_at(send.from), member_at(send.to), send.weight};
        }
    }
    Round hand_in;
    for (int index = 0; index < extra; ++index) {
        hand_in.sends.push_back({pairs_neighbours ? 2 * index : core + index, member_at(index), bytes});
    }
    return in_sequence(in_sequence({reducing(hand_in)}, std::move(rounds)), {backwards(hand_in)});
}

/// Members swap with the one that differs in each bit in turn, and size_at(bit) is the message.
template <class SizeAt>
Rounds butterfly(int members, bool reduces, SizeAt size_at) {
    Rounds rounds;
    for (int bit = 1; bit < members; bit *= 2) {
        Round round = one_each(members, size_at(bit), [&](int member) { return member ^ bit; });
        rounds.push_back(reduces ? reducing(std::move(round)) : std::move(round));
    }
    return rounds;
}

Rounds doubling(int members, std::int64_t bytes, bool pairs_neighbours) {
    return folded(members, bytes, pairs_neighbours,
                  [&](int core) { return butterfly(core, true, [&](int) { return bytes; }); });
}

Rounds halves(int members, std::int64_t bytes) {
    return butterfly(members, true, [&](int bit) { return part_of(bytes, 2 * std::int64_t{bit}); });
}

/// From member 0 down a tree. A child that heads `span` members gets size_for(span).
template <class SizeFor>
Rounds down_a_tree(int members, std::int64_t radix, SizeFor size_for) {
    Rounds rounds;
    for (std::int64_t gap = 1; gap < members; gap *= radix) {
        Round& round = *rounds.emplace(rounds.begin());
        for (std::int64_t child = gap; child < members; child += gap) {
            if (const std::int64_t parent = child - child % (gap * radix); parent != child) {
                round.sends.push_back({int(parent), int(child), size_for(std::min(gap, members - child))});
            }
        }
    }
    return rounds;
}

Rounds allreduce(Algorithm algorithm, int members, std::int64_t bytes) {
    switch (algorithm) {
    case Algorithm::ring:
        return {reducing(round_a_ring(members, bytes)), round_a_ring(members, bytes)};
    case Algorithm::tree:
        return in_sequence(reduce_rounds(members, bytes), mirrored(reduce_rounds(members, bytes)));
    case Algorithm::doubling:
        return doubling(members, bytes, true);
    default:
        return folded(members, bytes, true, [&](int core) {
            return in_sequence(halves(core, bytes), mirrored(halves(core, bytes)));
        });
    }
}

Rounds allgather(Algorithm algorithm, int members, std::int64_t bytes) {
    const std::int64_t block = part_of(bytes, members);
    if (algorithm == Algorithm::neighbours && members % 2 == 0) {
        const auto across = [&](int member) {
            return (member + (member % 2 == 0 ? members - 1 : 1)) % members;
        };
        const auto beside = [](int member) { return member ^ 1; };
        Rounds rounds{one_each(members, block, beside), one_each(members, bytes_of(2, block), across),
                      one_each(members, bytes_of(2, block), beside)};
        rounds[1].repeats = members / 4;
        rounds[2].repeats = (members / 2 - 1) / 2;
        std::erase_if(rounds, [](const Round& round) { return round.repeats == 0; });
        return rounds;
    }
    if (algorithm == Algorithm::ring || algorithm == Algorithm::neighbours) {
        return {round_a_ring(members, bytes)};
    }
    if (algorithm == Algorithm::doubling && power_of_two_in(members) == members) {
        return butterfly(members, false, [&](int bit) { return bytes_of(bit, block); });
    }
    Rounds rounds;
    for (int gap = 1; gap < members; gap *= 2) {
        rounds.push_back(one_each(members, bytes_of(std::min(gap, members - gap), block),
                                  [&](int member) { return (member - gap + members) % members; }));
    }
    return rounds;
}

Rounds reduce_scatter(Algorithm algorithm, int members, std::int64_t bytes) {
    if (algorithm == Algorithm::ring) {
        return {reducing(round_a_ring(members, bytes))};
    }
    const std::int64_t block = part_of(bytes, members);
    if (algorithm == Algorithm::pairwise) {
        return {{.reduced = bytes - block, .to_each = block, .in_turn = true}};
    }
    Rounds rounds = folded(members, bytes, true, [&](int core) { return halves(core, bytes); });
    // Those that handed in get only their own block back.
    for (Edge& send : rounds.back().sends) {
        send.weight = power_of_two_in(members) < members ? block : send.weight;
    }
    return rounds;
}

Rounds alltoall(Algorithm algorithm, int members, std::int64_t block) {
    if (algorithm != Algorithm::bruck) {
        return {{.to_each = block, .in_turn = algorithm == Algorithm::pairwise}};
    }
    Rounds rounds;
    for (int gap = 1; gap < members; gap *= 2) {
        // The blocks whose distance has this bit.
        const int blocks = members / (2 * gap) * gap + std::max(members % (2 * gap) - gap, 0);
        rounds.push_back(
            one_each(members, bytes_of(blocks, block), [&](int member) { return (member + gap) % members; }));
        rounds.back().packed = blocks;
    }
    return rounds;
}

Rounds broadcast(Algorithm algorithm, int members, std::int64_t bytes) {
    if (algorithm == Algorithm::scatter || algorithm == Algorithm::ring) {
        const auto blocks = [&](std::int64_t span) { return bytes_of(span, part_of(bytes, members)); };
        const auto gathering = algorithm == Algorithm::ring ? algorithm : Algorithm::doubling;
        return in_sequence(down_a_tree(members, 2, blocks), allgather(gathering, members, bytes));
    }
    const int radix = algorithm == Algorithm::linear ? members : algorithm == Algorithm::knomial ? 4 : 2;
    return down_a_tree(members, radix, [&](std::int64_t) { return bytes; });
}
} // namespace

std::span<const Algorithm> algorithms_for(Operation operation) {
    using enum Algorithm;
    static const std::array<std::vector<Algorithm>, operation_names.size()> table{
        {{ring, tree, doubling, halving},
         {ring, doubling, bruck, neighbours},
         {ring, halving, pairwise},
         {linear, pairwise, bruck},
         {tree, knomial, linear, scatter, ring}}};
    return table[int(operation)];
}

Rounds rounds_of(Operation operation, Algorithm algorithm, int members, std::int64_t bytes) {
    constexpr std::array makers{allreduce, allgather, reduce_scatter, alltoall, broadcast};
    return members > 1 ? makers[int(operation)](algorithm, members, bytes) : Rounds();
}

Rounds reduce_rounds(int members, std::int64_t bytes) {
    Rounds rounds = mirrored(down_a_tree(members, 2, [&](std::int64_t) { return bytes; }));
    for (Round& round : rounds) {
        round.reduced = bytes;
    }
    return rounds;
}

Rounds textbook_doubling(int members, std::int64_t bytes) {
    return doubling(members, bytes, false);
}

std::vector<Edge> in_all_groups(std::span<const Edge> sends, const Groups& groups) {
    std::vector<Edge> all;
    all.reserve(sends.size() * groups.count());
    for (int group = 0; group < groups.count(); ++group) {
        for (const Edge& send : sends) {
            all.push_back({groups.member(group, send.from), groups.member(group, send.to), send.weight});
        }
    }
    return all;
}
} // namespace topomgr
