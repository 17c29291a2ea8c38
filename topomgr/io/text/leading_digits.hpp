#pragma once
#include <bit>
#include <cstdint>
#include <cstring>

namespace topomgr {
struct Digits {
    std::int64_t value;
    int length;
};

/// The decimal digits at the start of `text`, at most 18 of them. Reads at least 8 bytes, and converts those
/// together, which spares a mispredicted branch at the end of each number.
inline Digits leading_digits(const char* text) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    const auto digit_at = [text](int at) { return static_cast<unsigned char>(text[at] - '0'); };
    if (digit_at(1) >= 10) {
        return digit_at(0) < 10 ? Digits{digit_at(0), 1} : Digits{0, 0};
    }
    std::uint64_t word = 0;
    std::memcpy(&word, text, sizeof word);
    if constexpr (std::endian::native == std::endian::big) {
        word = __builtin_bswap64(word);
    }
    word ^= '0' * each_byte;
    const std::uint64_t above_nine = (word | (word + (0x80 - 10) * each_byte)) & (0x80 * each_byte);
    int length = std::countr_zero(above_nine) / 8;
    if (length == 0) {
        return {0, 0};
    }
    // Pad with leading zeros, then join neighbours into numbers of 2, 4 and 8 digits.
    word <<= 8 * (8 - length);
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    auto value = static_cast<std::int64_t>((word * 10000 + (word >> 32)) & 0xffffffff);
    for (; length >= 8 && length < 18 && digit_at(length) < 10; ++length) {
        value = 10 * value + digit_at(length);
    }
    return {value, length};
}
} // namespace topomgr
