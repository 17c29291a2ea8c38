#include "topomgr/support/grouping.hpp"

#include <numeric>
#include <vector>

namespace topomgr {
namespace {
/// The block in which the items were dealt, or 0 if they were not.
int dealt_block(std::span<const std::int32_t> group_of, int groups) {
    const auto block = static_cast<int>(
        std::find_if(group_of.begin(), group_of.end(), [](int group) { return group != 0; }) -
        group_of.begin());
    if (std::int64_t{block} * groups > limits::ranks) {
        return 0;
    }
    int expected = 0;
    int left = block;
    for (const int group : group_of) {
        if (group != expected) {
            return 0;
        }
        if (--left == 0) {
            left = block;
            expected = expected + 1 == groups ? 0 : expected + 1;
        }
    }
    return block;
}
} // namespace

Grouping::Grouping(int items, int groups, int block)
    : items_(items), groups_(groups), block_(block), whole_rounds_(items / (block * groups)),
      last_round_(items % (block * groups)), one_round_(items <= block * groups), by_block_(block),
      by_groups_(groups) {
    largest_ = whole_rounds_ * block + std::min(last_round_, block);
}

Grouping::Grouping(std::span<const std::int32_t> group_of_item, int groups)
    : items_(static_cast<int>(group_of_item.size())), groups_(groups) {
    if (const int block = dealt_block(group_of_item, groups); block > 0) {
        *this = Grouping(items_, groups, block);
        return;
    }
    group_of_ = FlatTable(group_of_item);
    std::vector<std::int32_t> first(groups + 1, 0);
    for (const int group : group_of_item) {
        ++first[group + 1];
    }
    largest_ = *std::max_element(first.begin(), first.end());
    std::partial_sum(first.begin(), first.end(), first.begin());
    first_ = FlatTable(first);
    if (std::is_sorted(group_of_item.begin(), group_of_item.end())) {
        return;
    }
    position_of_ = FlatTable(items_, largest_ - 1);
    members_ = FlatTable(items_, items_ - 1);
    std::vector<std::int32_t> filled(groups, 0);
    for (int item = 0; item < items_; ++item) {
        const int group = group_of_item[item];
        position_of_.set(item, filled[group]);
        members_.set(first[group] + filled[group]++, item);
    }
}
} // namespace topomgr
