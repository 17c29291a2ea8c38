#pragma once
#include <cstdint>
#include <span>

namespace topomgr {
/// Calls take(digit) with each binary digit of a cell's position on the Hilbert curve through a cube of side
/// 2^bits, highest first, and overwrites the cell. This is Skilling's method: undo each level's turn and
/// reflection, then read the interleaved bits as a Gray code.
template <class Take>
void for_each_hilbert_digit(std::span<std::uint32_t> cell, int bits, Take take) {
    for (std::uint32_t level = 1U << bits >> 1; level > 1; level /= 2) {
        for (std::uint32_t& coordinate : cell) {
            const bool reflect = (coordinate & level) != 0;
            const std::uint32_t change = (reflect ? ~0U : cell[0] ^ coordinate) & (level - 1);
            cell[0] ^= change;
            coordinate ^= reflect ? 0 : change;
        }
    }
    int digit = 0;
    for (int bit = bits; bit-- > 0;) {
        for (const std::uint32_t coordinate : cell) {
            take(digit ^= static_cast<int>(coordinate >> bit & 1));
        }
    }
}
} // namespace topomgr
