#pragma once
#include "topomgr/network.hpp"
#include "topomgr/support/flat_table.hpp"
#include "topomgr/support/grouping.hpp"

#include <array>
#include <cstdint>
#include <span>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace topomgr {
enum class Instructions { baseline, avx2, avx512 };

/// The widest that this processor runs.
Instructions best_instructions();

/// Hops between the nodes of a regular network, from one or two words per node. On a grid the words hold a
/// coordinate in each byte; on a tree one holds the digits of the node's position, lowest level first.
class HopTable {
public:
    HopTable() = default;
    /// `places` has a row per node: its coordinates, then its port.
    HopTable(const Network& network, const FlatTable& places, const Grouping& ranks);

    /// False where only the network knows: on irregular ones, and grids of over 8 axes or 256 along one.
    [[nodiscard]] bool answers() const { return shape_ != Shape::unknown; }
    [[nodiscard]] bool is_narrow_grid() const { return shape_ == Shape::grid && words_ == 1; }

    [[nodiscard]] int on_narrow_grid(int a, int b) const {
        const std::uint32_t* keys = keys_.words<std::uint32_t>().data();
        return grid_hops(keys[a], keys[b], 0);
    }
    [[nodiscard]] int operator()(int a, int b) const;

    /// A small job on a narrow grid has a word per rank too, which saves finding the node.
    [[nodiscard]] bool has_rank(int rank) const { return static_cast<unsigned>(rank) < rank_keys_.size(); }
    [[nodiscard]] int between_ranks(int a, int b) const {
        const std::uint32_t* keys = rank_keys_.words<std::uint32_t>().data();
        return grid_hops(keys[a], keys[b], 0);
    }

    /// Between the nodes of ranks a[i] and b[i], or a[0] and b[i] if `a` holds one. Returns false, with `out`
    /// partly written, if a rank is out of range.
    [[nodiscard]] bool between_ranks(const Grouping& ranks, std::span<const int> a, std::span<const int> b,
                                     std::span<int> out,
                                     Instructions instructions = best_instructions()) const;

    template <class Image>
    void transfer(Image& image) {
        image(shape_, words_, levels_, extents_, open_, level_starts_, keys_, rank_keys_, short_keys_,
              short_shifts_, short_masks_);
    }

private:
    enum class Shape { unknown, grid, tree };
    struct Batch;

    static int sum_of_bytes(std::uint32_t word) {
        const std::uint32_t pairs = (word & 0x00ff00ffU) + (word >> 8 & 0x00ff00ffU);
        return static_cast<int>((pairs + (pairs << 16)) >> 16);
    }
    [[nodiscard]] int grid_hops(std::uint32_t a, std::uint32_t b, int word) const {
        using Bytes [[gnu::vector_size(16)]] = std::uint8_t;
        using Words [[gnu::vector_size(16)]] = std::uint32_t;
        const auto lanes = [](std::uint32_t value) { return Bytes(Words{value}); };
        const Bytes from = lanes(a);
        const Bytes to = lanes(b);
        const Bytes gap = (from > to ? from : to) - (from < to ? from : to);
        const Bytes around = (lanes(extents_[word]) - gap) | lanes(open_[word]);
        const Bytes shorter = gap < around ? gap : around;
#ifdef __SSE2__
        return _mm_cvtsi128_si32(_mm_sad_epu8(__m128i(shorter), __m128i{}));
#else
        return sum_of_bytes(Words(shorter)[0]);
#endif
    }
    void pack_grid(const std::vector<Axis>& axes, const FlatTable& places);
    void pack_short_keys(const std::vector<Axis>& axes, const Grouping& ranks);
    void pack_tree(const std::vector<Axis>& axes, const FlatTable& places);

    Shape shape_ = Shape::unknown;
    int words_ = 1;
    int levels_ = 0;
    /// A byte per axis: its extent modulo 256, and 0xff if it does not wrap.
    std::array<std::uint32_t, 2> extents_{};
    std::array<std::uint32_t, 2> open_{};
    /// The lowest bit of each level's digit.
    std::array<std::uint32_t, limits::axes> level_starts_{};
    FlatTable keys_;
    FlatTable rank_keys_;
    /// For batches on a large job in an irregular order, which wait for the cache: each rank's key without
    /// its spare bits, where that leaves 16. Two to a word.
    FlatTable short_keys_;
    /// For each axis: how far to shift a short key left, and which bits to keep then.
    std::array<std::uint32_t, 4> short_shifts_{};
    std::array<std::uint32_t, 4> short_masks_{};
};
} // namespace topomgr
