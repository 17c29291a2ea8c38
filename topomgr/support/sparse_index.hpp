#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace topomgr {
/// A table with an entry for each key below a bound, which takes room only near the keys that are used.
class SparseIndex {
public:
    static constexpr std::int32_t none = -1;

    explicit SparseIndex(int keys) : pages_(keys / page_size + 1) {}

    /// `none` until it is set.
    std::int32_t& operator[](int key) {
        std::unique_ptr<Page>& page = pages_[unsigned(key) / page_size];
        if (!page) {
            page = std::make_unique<Page>();
            page->fill(none);
        }
        return (*page)[unsigned(key) % page_size];
    }

private:
    static constexpr unsigned page_size = 1024;
    using Page = std::array<std::int32_t, page_size>;

    std::vector<std::unique_ptr<Page>> pages_;
};
} // namespace topomgr
