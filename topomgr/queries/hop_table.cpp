#include "topomgr/queries/hop_table.hpp"

#include <utility>

namespace topomgr {
namespace {
template <class Lane, std::size_t lanes>
struct Vector {
    using Type [[gnu::vector_size(lanes * sizeof(Lane))]] = Lane;
};
} // namespace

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

HopTable::HopTable(const Network& network, const FlatTable& places, const Grouping& ranks) {
    if (network.shape() == NetworkShape::tree) {
        pack_tree(network.axes(), places);
    } else if (network.shape() == NetworkShape::grid) {
        pack_grid(network.axes(), places);
    }
    // Beyond this, a word per rank would no longer stay in the second-level cache.
    constexpr int most_rank_keys = 1 << 16;
    if (is_narrow_grid() && ranks.item_count() <= most_rank_keys) {
        rank_keys_ = FlatTable::of_words(ranks.item_count());
        for (int rank = 0; rank < ranks.item_count(); ++rank) {
            rank_keys_.set(rank, keys_[ranks.group_of(rank)]);
        }
    } else if (is_narrow_grid() && !ranks.is_dealt()) {
        pack_short_keys(network.axes(), ranks);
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

void HopTable::pack_short_keys(const std::vector<Axis>& axes, const Grouping& ranks) {
    std::uint32_t bits = 0;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const auto width =
            static_cast<std::uint32_t>(std::bit_width(static_cast<std::uint32_t>(axes[axis].extent - 1)));
        short_shifts_[axis] = 8 * axis - bits;
        short_masks_[axis] = ((1U << width) - 1) << 8 * axis;
        bits += width;
    }
    if (bits > 16) {
        return;
    }
    std::vector<std::uint32_t> of_node(keys_.size(), 0);
    for (std::size_t node = 0; node < of_node.size(); ++node) {
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            of_node[node] |= (keys_[node] & short_masks_[axis]) >> short_shifts_[axis];
        }
    }
    const int last = ranks.item_count() - 1;
    short_keys_ = FlatTable::of_words(last / 2 + 1);
    for (int rank = 0; rank <= last; rank += 2) {
        short_keys_.set(rank / 2, of_node[ranks.group_of(rank)] |
                                      of_node[ranks.group_of(std::min(rank + 1, last))] << 16);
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

/// Works through chunks that stay in the first-level cache. It is compiled once per instruction set.
struct HopTable::Batch {
    static constexpr std::size_t chunk = 256;

    const HopTable& table;
    const Grouping& ranks;
    std::span<const int> a;
    std::span<const int> b;
    std::span<int> out;
    /// Working out a node costs less than the cache misses of a word per rank, but looking one up does not.
    bool by_rank = !(table.rank_keys_.empty() && table.short_keys_.empty()) && !ranks.is_dealt();

    std::array<std::uint32_t, 4> shifts = table.short_shifts_;
    std::array<std::uint32_t, 4> masks = table.short_masks_;

    /// Where each rank's key is, or null if a rank is out of range.
    [[gnu::always_inline]] const int* find_keys(const int* of_ranks, std::size_t count, int* nodes) const {
        std::uint32_t highest = 0;
        for (std::size_t i = 0; i < count; ++i) {
            highest = std::max<std::uint32_t>(highest, of_ranks[i]);
        }
        if (highest >= static_cast<std::uint32_t>(ranks.item_count())) {
            return nullptr;
        }
        if (by_rank) {
            return of_ranks;
        }
        ranks.groups_of(of_ranks, count, nodes);
        return nodes;
    }

    template <bool is_short>
    [[gnu::always_inline]] static std::uint32_t key_at(const std::uint32_t* keys, std::uint32_t index) {
        std::conditional_t<is_short, std::uint16_t, std::uint32_t> key = 0;
        std::memcpy(&key, reinterpret_cast<const char*>(keys) + index * sizeof key, sizeof key);
        return key;
    }

    /// indices[lane], read together with its neighbour, as loads are what a batch waits for.
    [[gnu::always_inline]] static std::uint32_t index_in(const int* indices, std::size_t lane) {
        std::uint64_t pair = 0;
        std::memcpy(&pair, indices + lane / 2 * 2, sizeof pair);
        // Keeps the compiler from making two loads of it again.
        asm("" : "+r"(pair));
        return static_cast<std::uint32_t>(pair >> lane % 2 * 32);
    }

    /// From short keys to a byte per axis.
    template <class Words>
    [[gnu::always_inline]] void widen(Words& keys) const {
        const Words packed = keys;
        keys = Words{};
        for (std::size_t axis = 0; axis < 4; ++axis) {
            keys |= (packed << shifts[axis]) & masks[axis];
        }
    }

    /// Adds the hops that one word of the keys accounts for, a vector at a time. Keys are loaded one by one,
    /// which beats gather instructions on AMD's processors.
    template <bool one_origin, bool is_short, std::size_t... lane>
    [[gnu::always_inline]] void add_hops(const int* from, const int* to, int word, std::size_t first,
                                         std::size_t count, std::index_sequence<lane...> /*lanes*/) const {
        constexpr std::size_t lanes = sizeof...(lane);
        using Words = typename Vector<std::uint32_t, lanes>::Type;
        using Bytes = typename Vector<std::uint8_t, 4 * lanes>::Type;
        const FlatTable& all_keys = is_short ? table.short_keys_ : by_rank ? table.rank_keys_ : table.keys_;
        const std::uint32_t* keys = all_keys.words<std::uint32_t>().data() + word * (all_keys.size() / 2);
        const Bytes extents = Bytes(Words{} + table.extents_[word]);
        const Bytes open = Bytes(Words{} + table.open_[word]);
        const Words origin = Words{} + key_at<is_short>(keys, from[0]);
        const int levels = table.levels_;
        const int* const from_ranks = a.data();
        const int* const to_ranks = b.data();
        const std::size_t last = b.size() - 1;
        int* const hops = &out[first];
        for (std::size_t i = 0; i < count; i += lanes) {
            Words x = one_origin ? origin : Words{key_at<is_short>(keys, index_in(from + i, lane))...};
            Words y{key_at<is_short>(keys, index_in(to + i, lane))...};
            if constexpr (is_short) {
                widen(x);
                widen(y);
            }
            // The next chunk's ranks are read in a burst, which would otherwise wait for memory.
            const std::size_t ahead = std::min(first + i + 2 * chunk, last);
            __builtin_prefetch(one_origin ? to_ranks : from_ranks + ahead);
            __builtin_prefetch(to_ranks + ahead);
            __builtin_prefetch(hops - first + ahead, 1);
            Words sum{};
            if (word > 0) {
                std::memcpy(&sum, hops + i, sizeof sum);
            }
            if (levels == 0) {
                const Bytes p = Bytes(x), q = Bytes(y);
                const Bytes gap = (p > q ? p : q) - (p < q ? p : q);
                const Bytes around = (extents - gap) | open;
                const Words axes = Words(gap < around ? gap : around);
                const Words pairs = (axes & 0x00ff00ffU) + (axes >> 8 & 0x00ff00ffU);
                sum += (pairs + (pairs << 16)) >> 16;
            }
            for (int level = 0; level < levels; ++level) {
                sum += Words((x ^ y) >= table.level_starts_[level]) & 2;
            }
            std::memcpy(hops + i, &sum, sizeof sum);
        }
    }

    template <std::size_t lanes, bool is_short>
    [[gnu::always_inline]] bool run() const {
        constexpr std::make_index_sequence<lanes> each_lane;
        alignas(64) std::array<int, chunk> from_nodes, to_nodes;
        const bool one_origin = a.size() == 1;
        const std::size_t whole = b.size() / lanes * lanes;
        for (std::size_t done = 0; done < whole; done += chunk) {
            const std::size_t count = std::min(chunk, whole - done);
            const int* from = find_keys(&a[one_origin ? 0 : done], one_origin ? 1 : count, from_nodes.data());
            const int* to = find_keys(&b[done], count, to_nodes.data());
            if (from == nullptr || to == nullptr) {
                return false;
            }
            for (int word = 0; word < table.words_; ++word) {
                one_origin ? add_hops<true, is_short>(from, to, word, done, count, each_lane)
                           : add_hops<false, is_short>(from, to, word, done, count, each_lane);
            }
        }
        for (std::size_t i = whole; i < b.size(); ++i) {
            const int from = a[one_origin ? 0 : i];
            if (std::max<std::uint32_t>(from, b[i]) >= static_cast<std::uint32_t>(ranks.item_count())) {
                return false;
            }
            out[i] = table(ranks.group_of(from), ranks.group_of(b[i]));
        }
        return true;
    }

#ifdef __x86_64__
    template <bool is_short>
    [[gnu::target("avx2")]] bool run_avx2() const {
        return run<8, is_short>();
    }
    template <bool is_short>
    [[gnu::target("avx512bw,avx512vl,avx512dq")]] bool run_avx512() const {
        return run<16, is_short>();
    }
#endif

    template <bool is_short>
    [[nodiscard]] bool run_with([[maybe_unused]] Instructions instructions) const {
#ifdef __x86_64__
        if (instructions != Instructions::baseline) {
            return instructions == Instructions::avx512 ? run_avx512<is_short>() : run_avx2<is_short>();
        }
#endif
        return run<4, is_short>();
    }
};

bool HopTable::between_ranks(const Grouping& ranks, std::span<const int> a, std::span<const int> b,
                             std::span<int> out, Instructions instructions) const {
    const Batch batch{*this, ranks, a, b, out};
    return short_keys_.empty() ? batch.run_with<false>(instructions) : batch.run_with<true>(instructions);
}
} // namespace topomgr
