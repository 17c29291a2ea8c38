#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

namespace topomgr {
/// Unsigned numbers, each in as few whole bytes as the largest needs. The bytes hold no pointers, so they can
/// be moved into shared memory. Copies share them; set() is only for the code that builds a table.
class FlatTable {
public:
    FlatTable() = default;
    /// All zero.
    FlatTable(std::size_t size, std::uint32_t largest)
        : size_(size), width_((std::bit_width(largest | 1U) + 7) / 8), mask_(~0U >> (32 - 8 * width_)) {
        auto words = std::make_shared<std::uint32_t[]>(byte_count() / 4);
        bytes_ = reinterpret_cast<const unsigned char*>(words.get());
        owner_ = std::move(words);
    }
    /// `values` are not negative.
    explicit FlatTable(std::span<const std::int32_t> values)
        : FlatTable(values.size(), values.empty() ? 0 : *std::max_element(values.begin(), values.end())) {
        // Each store spills into the entries after it, which are written next.
        for (std::size_t index = 0; index < values.size(); ++index) {
            std::memcpy(const_cast<unsigned char*>(bytes_) + index * width_, &values[index], 4);
        }
    }
    /// Four bytes each, which words() needs.
    static FlatTable of_words(std::size_t size) { return {size, ~0U}; }

    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] int operator[](std::size_t index) const {
        std::uint32_t word = 0;
        std::memcpy(&word, bytes_ + index * width_, 4);
        return static_cast<int>(word & mask_);
    }
    template <class Word>
    [[nodiscard]] std::span<const Word> words() const {
        static_assert(sizeof(Word) == 4);
        return {reinterpret_cast<const Word*>(bytes_), size_};
    }

    void set(std::size_t index, std::uint32_t value) {
        unsigned char* entry = const_cast<unsigned char*>(bytes_) + index * width_;
        if (width_ == 4) {
            std::memcpy(entry, &value, 4);
            return;
        }
        for (std::uint32_t byte = 0, width = width_; byte < width; ++byte) {
            entry[byte] = static_cast<unsigned char>(value >> (8 * byte));
        }
    }

    /// See image.hpp.
    template <class Image>
    void transfer(Image& image) {
        image(size_, width_, mask_);
        image.block(bytes_, empty() ? 0 : byte_count(), owner_);
    }

private:
    static_assert(std::endian::native == std::endian::little);
    /// Whole words, with room to read four bytes at the last entry.
    [[nodiscard]] std::size_t byte_count() const { return (size_ * width_ + 6) / 4 * 4; }

    const unsigned char* bytes_ = nullptr;
    std::size_t size_ = 0;
    std::uint32_t width_ = 4;
    std::uint32_t mask_ = 0;
    std::shared_ptr<const void> owner_;
};
} // namespace topomgr
