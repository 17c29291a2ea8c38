#include "topomgr/detail/hop_table.hpp"

#include "topomgr/detail/network_shape.hpp"

namespace topomgr {
Instructions best_instructions() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq")) {
        return Instructions::avx512;
    }
    if (__builtin_cpu_supports("avx2")) {
        return Instructions::avx2;
    }
#endif
    return Instructions::baseline;
}

HopTable::HopTable(const Network& network, std::span<const NodeId> nodes, const FlatTable& places,
                   const Grouping& ranks) {
    if (is_regular_tree(network)) {
        pack_tree(network.axes(), places);
    } else if (is_grid(network, nodes.front())) {
        pack_grid(network.axes(), places);
    }
    // Beyond this, a word per rank would no longer stay in the second-level cache.
    constexpr int most_rank_keys = 1 << 16;
    if (is_narrow_grid() && ranks.item_count() <= most_rank_keys) {
        rank_keys_ = FlatTable::of_words(ranks.item_count());
        for (int rank = 0; rank < ranks.item_count(); ++rank) {
            rank_keys_.set(rank, keys_[ranks.group_of(rank)]);
        }
    }
}

void HopTable::pack_grid(const std::vector<Axis>& axes, const FlatTable& places) {
    if (axes.size() > 8 ||
        std::any_of(axes.begin(), axes.end(), [](auto& axis) { return axis.extent > 256; })) {
        return;
    }
    shape_ = Shape::grid;
    words_ = axes.size() > 4 ? 2 : 1;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        extents_[axis / 4] |= (axes[axis].extent & 0xffU) << axis % 4 * 8;
        open_[axis / 4] |= (axes[axis].wraps ? 0 : 0xffU) << axis % 4 * 8;
    }
    const std::size_t nodes = places.size() / (axes.size() + 1);
    keys_ = FlatTable::of_words(nodes * words_);
    for (std::size_t node = 0; node < nodes; ++node) {
        std::uint64_t key = 0;
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            key |= std::uint64_t(places[node * (axes.size() + 1) + axis]) << axis * 8;
        }
        for (int word = 0; word < words_; ++word) {
            keys_.set(word * nodes + node, static_cast<std::uint32_t>(key >> word * 32));
        }
    }
}

void HopTable::pack_tree(const std::vector<Axis>& axes, const FlatTable& places) {
    std::vector<std::uint32_t> shifts;
    std::uint32_t bits = 0;
    for (const Axis& axis : axes) {
        shifts.push_back(bits);
        bits += std::bit_width(static_cast<std::uint32_t>(axis.extent - 1));
    }
    if (bits > 31 || axes.size() > level_starts_.size()) {
        return;
    }
    shape_ = Shape::tree;
    for (const std::uint32_t shift : shifts) {
        level_starts_[levels_++] = 1U << shift;
    }
    keys_ = FlatTable::of_words(places.size() / (axes.size() + 1));
    for (std::size_t node = 0; node < keys_.size(); ++node) {
        std::uint32_t key = 0;
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            key |= std::uint32_t(places[node * (axes.size() + 1) + axis]) << shifts[axis];
        }
        keys_.set(node, key);
    }
}

int HopTable::operator()(int a, int b) const {
    const auto keys = keys_.words<std::uint32_t>();
    if (shape_ == Shape::grid) {
        const auto high = keys.last(keys.size() / 2);
        return on_narrow_grid(a, b) + (words_ == 2 ? grid_hops(high[a], high[b], 1) : 0);
    }
    int hops = 0;
    for (int level = 0; level < levels_; ++level) {
        hops += (keys[a] ^ keys[b]) >= level_starts_[level] ? 2 : 0;
    }
    return hops;
}

/// Plain loops over chunks that stay in the first-level cache, compiled once per instruction set.
struct HopTable::Batch {
    static constexpr std::size_t chunk = 256;
    using Words = std::array<std::uint32_t, chunk>;

    const HopTable& table;
    const Grouping& ranks;
    std::span<const int> a;
    std::span<const int> b;
    std::span<int> out;

    /// Where each rank's key is, or null if a rank is out of range.
    [[gnu::always_inline]] const int* find_keys(const int* of_ranks, std::size_t count, int* nodes) const {
        std::uint32_t highest = 0;
        for (std::size_t i = 0; i < count; ++i) {
            highest = std::max<std::uint32_t>(highest, of_ranks[i]);
        }
        if (highest >= static_cast<std::uint32_t>(ranks.item_count())) {
            return nullptr;
        }
        if (!table.rank_keys_.empty()) {
            return of_ranks;
        }
        ranks.groups_of(of_ranks, count, nodes);
        return nodes;
    }

    [[gnu::always_inline]] static void gather(const std::uint32_t* __restrict keys,
                                              const int* __restrict nodes, std::size_t count,
                                              std::uint32_t* __restrict found) {
        for (std::size_t i = 0; i < count; ++i) {
            found[i] = keys[nodes[i]];
        }
    }

    /// Replaces each byte of `to` by its distance from that of `from`.
    [[gnu::always_inline]] static void axis_distances(const Words& from, Words& to, const Words& extents,
                                                      const Words& open, std::size_t count) {
        const auto bytes = [](const Words& words) { return reinterpret_cast<const std::uint8_t*>(&words); };
        auto* result = reinterpret_cast<std::uint8_t*>(&to);
        for (std::size_t i = 0; i < 4 * count; ++i) {
            const std::uint8_t x = bytes(from)[i];
            const std::uint8_t y = result[i];
            const std::uint8_t gap = (x > y ? x : y) - (x < y ? x : y);
            const std::uint8_t around = std::uint8_t(bytes(extents)[i] - gap) | bytes(open)[i];
            result[i] = gap < around ? gap : around;
        }
    }

    [[gnu::always_inline]] bool run() const {
        alignas(64) std::array<int, chunk> from_nodes, to_nodes;
        alignas(64) std::array<Words, 2> from, extents, open;
        alignas(64) Words to;
        const bool one_origin = a.size() == 1;
        const std::size_t longest = std::min(chunk, b.size());
        const std::size_t stride = table.keys_.size() / table.words_;
        const std::uint32_t* keys =
            (table.rank_keys_.empty() ? table.keys_ : table.rank_keys_).words<std::uint32_t>().data();
        const int* origin = one_origin ? find_keys(a.data(), 1, from_nodes.data()) : nullptr;
        if (one_origin && origin == nullptr) {
            return false;
        }
        for (int word = 0; word < table.words_; ++word) {
            std::fill_n(extents[word].begin(), longest, table.extents_[word]);
            std::fill_n(open[word].begin(), longest, table.open_[word]);
            if (one_origin) {
                std::fill_n(from[word].begin(), longest, keys[word * stride + *origin]);
            }
        }
        for (std::size_t done = 0; done < b.size(); done += chunk) {
            const std::size_t count = std::min(chunk, b.size() - done);
            const int* from_keys = one_origin ? origin : find_keys(&a[done], count, from_nodes.data());
            const int* to_keys = find_keys(&b[done], count, to_nodes.data());
            if (from_keys == nullptr || to_keys == nullptr) {
                return false;
            }
            int* __restrict hops = &out[done];
            for (int word = 0; word < table.words_; ++word) {
                if (!one_origin) {
                    gather(keys + word * stride, from_keys, count, from[word].data());
                }
                gather(keys + word * stride, to_keys, count, to.data());
                if (table.shape_ == Shape::grid) {
                    axis_distances(from[word], to, extents[word], open[word], count);
                    for (std::size_t i = 0; i < count; ++i) {
                        hops[i] = (word == 0 ? 0 : hops[i]) + sum_of_bytes(to[i]);
                    }
                }
            }
            for (int level = 0; level < table.levels_; ++level) {
                const std::uint32_t start = table.level_starts_[level];
                for (std::size_t i = 0; i < count; ++i) {
                    hops[i] = (level == 0 ? 0 : hops[i]) + ((from[0][i] ^ to[i]) >= start ? 2 : 0);
                }
            }
        }
        return true;
    }

#ifdef __x86_64__
    [[gnu::target("avx2")]] bool run_avx2() const {
        return run();
    }
    [[gnu::target("avx512bw,avx512vl,avx512dq")]] bool run_avx512() const {
        return run();
    }
#endif
};

bool HopTable::between_ranks(const Grouping& ranks, std::span<const int> a, std::span<const int> b,
                             std::span<int> out, [[maybe_unused]] Instructions instructions) const {
    const Batch batch{*this, ranks, a, b, out};
#ifdef __x86_64__
    if (instructions != Instructions::baseline) {
        return instructions == Instructions::avx512 ? batch.run_avx512() : batch.run_avx2();
    }
#endif
    return batch.run();
}
} // namespace topomgr
