#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
struct HostMention {
    std::string name;
    /// 0 when it did not come from a file.
    std::int64_t line = 0;
};

/// Host lists with their slots, in launch order. They are checked and counted before any is written out.
class HostRuns {
public:
    /// Each host has `slots`, unless it has its own count, as in "n1:4" and "n1*4".
    void add(std::string_view list, std::int64_t slots = 1, std::int64_t line = 0);
    /// Leaves these hosts out, wherever they are added.
    void exclude(std::string_view list);

    /// No less than the number of mentions.
    [[nodiscard]] std::int64_t size() const { return size_; }
    /// One for each slot.
    [[nodiscard]] std::vector<HostMention> mentions() const;

private:
    struct Run {
        std::string list;
        std::int64_t slots;
        std::int64_t line;
    };
    std::vector<Run> runs_;
    std::string excluded_;
    std::int64_t size_ = 0;
};
} // namespace topomgr
