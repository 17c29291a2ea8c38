#pragma once
#include "topomgr/export.hpp"
#include "topomgr/support/flat_table.hpp"
#include "topomgr/support/limits.hpp"

#include <cstdint>
#include <span>

namespace topomgr {
/// Divides numbers below limits::ranks by a constant, with one multiplication.
class Divisor {
public:
    explicit Divisor(std::uint32_t divisor = 1)
        : shift_(bits + std::bit_width(divisor - 1)),
          factor_(static_cast<std::uint32_t>(((std::uint64_t{1} << shift_) + divisor - 1) / divisor)),
          reciprocal_(1.0F / float(divisor)) {}

    [[nodiscard]] std::uint32_t divide(std::uint32_t number) const {
        return static_cast<std::uint32_t>(std::uint64_t{number} * factor_ >> shift_);
    }
    /// Takes fewer vector instructions. Up to this number, two roundings cannot carry the quotient across the
    /// half that is added.
    static constexpr int largest_for_floats = 1 << 21;
    [[nodiscard]] int divide_as_float(int number) const {
        const float centred = float(number) + 0.5F;
        return static_cast<int>(centred * reciprocal_);
    }

private:
    static constexpr std::uint32_t bits = std::bit_width(std::uint64_t{limits::ranks} - 1);
    std::uint32_t shift_;
    std::uint32_t factor_;
    float reciprocal_;
};

/// Items 0..n-1 in groups, ascending within each: the slots or ranks of every node. Items that are dealt to
/// the groups in equal blocks, as launchers deal them, take no memory.
class Grouping {
public:
    Grouping() = default;
    /// Deals `block` items to each group in turn, starting again after the last.
    Grouping(int items, int groups, int block);
    TOPOMGR_API Grouping(std::span<const std::int32_t> group_of_item, int groups);

    [[nodiscard]] bool is_dealt() const { return block_ > 0; }
    [[nodiscard]] int item_count() const { return items_; }
    [[nodiscard]] int largest_size() const { return largest_; }
    [[nodiscard]] int size(int group) const {
        return is_dealt() ? whole_rounds_ * block_ + std::clamp(last_round_ - group * block_, 0, block_)
                          : first_[group + 1] - first_[group];
    }
    [[nodiscard]] int group_of(int item) const {
        if (!is_dealt()) {
            return group_of_[item];
        }
        const int turn = by_block_.divide(item);
        return one_round_ ? turn : turn - by_groups_.divide(turn) * groups_;
    }
    [[nodiscard]] int position_of(int item) const {
        if (!is_dealt()) {
            return members_.empty() ? item - first_[group_of_[item]] : position_of_[item];
        }
        const int turn = by_block_.divide(item);
        return item + (int(by_groups_.divide(turn)) - turn) * block_;
    }
    [[nodiscard]] int member(int group, int position) const {
        if (!is_dealt()) {
            return members_.empty() ? first_[group] + position : members_[first_[group] + position];
        }
        const int round = by_block_.divide(position);
        return position + (round * (groups_ - 1) + group) * block_;
    }

    /// group_of() of `count` items, in loops that vectorise for the caller's instruction set.
    [[gnu::always_inline]] void groups_of(const int* __restrict items, std::size_t count,
                                          int* __restrict groups) const {
        if (!is_dealt()) {
            for (std::size_t i = 0; i < count; ++i) {
                groups[i] = group_of_[items[i]];
            }
            return;
        }
        if (items_ > Divisor::largest_for_floats) {
            for (std::size_t i = 0; i < count; ++i) {
                groups[i] = group_of(items[i]);
            }
            return;
        }
        const bool is_cyclic = block_ == 1;
        for (std::size_t i = 0; i < count; ++i) {
            const int turn = is_cyclic ? items[i] : by_block_.divide_as_float(items[i]);
            groups[i] = one_round_ ? turn : turn - by_groups_.divide_as_float(turn) * groups_;
        }
    }

    template <class Image>
    void transfer(Image& image) {
        image(items_, groups_, block_, whole_rounds_, last_round_, largest_, one_round_, by_block_,
              by_groups_, group_of_, first_, position_of_, members_);
    }

private:
    int items_ = 0;
    int groups_ = 0;
    int block_ = 0;
    int whole_rounds_ = 0;
    /// Items left after the whole rounds.
    int last_round_ = 0;
    int largest_ = 0;
    bool one_round_ = false;
    Divisor by_block_;
    Divisor by_groups_;
    FlatTable group_of_;
    /// Group g's items are members_[first_[g]] to members_[first_[g + 1] - 1].
    FlatTable first_;
    /// These two are empty when the groups follow one another.
    FlatTable position_of_;
    FlatTable members_;
};
} // namespace topomgr
