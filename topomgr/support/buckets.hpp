#pragma once
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace topomgr {
/// The inverse of a table: for each value below `count`, the ascending indices that hold it.
class Buckets {
public:
    Buckets(std::span<const std::int32_t> bucket_of, int count)
        : first_(count + 2, 0), members_(bucket_of.size()) {
        for (const int bucket : bucket_of) {
            ++first_[bucket + 2];
        }
        std::partial_sum(first_.begin(), first_.end(), first_.begin());
        for (std::size_t item = 0; item < bucket_of.size(); ++item) {
            members_[first_[bucket_of[item] + 1]++] = static_cast<std::int32_t>(item);
        }
    }

    [[nodiscard]] std::span<const std::int32_t> operator[](int bucket) const {
        return {members_.data() + first_[bucket], members_.data() + first_[bucket + 1]};
    }
    /// Every index, bucket by bucket.
    [[nodiscard]] const std::vector<std::int32_t>& all() const { return members_; }

private:
    std::vector<std::int32_t> first_;
    std::vector<std::int32_t> members_;
};
} // namespace topomgr
