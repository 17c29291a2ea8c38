#pragma once
#include <cstdint>
#include <span>
#include <utility>

namespace topomgr {
/// A small generator whose numbers are the same with every standard library.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed * 0xD1342543DE82EF95U + 1) {}

    std::uint64_t next() {
        state_ += 0x9E3779B97F4A7C15U;
        __extension__ const auto product =
            static_cast<unsigned __int128>(state_) * (state_ ^ 0xBF58476D1CE4E5B9U);
        return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
    }
    int below(std::size_t count) { return static_cast<int>(((next() >> 32) * count) >> 32); }
    /// An independent stream for one of several jobs; this one does not advance.
    [[nodiscard]] Random fork(std::uint64_t job) const { return Random(Random(state_ + job).next()); }

    template <class T>
    void shuffle(std::span<T> items) {
        for (std::size_t left = items.size(); left > 1; --left) {
            std::swap(items[left - 1], items[below(left)]);
        }
    }

private:
    std::uint64_t state_;
};
} // namespace topomgr
