#pragma once
#include "topomgr/export.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace topomgr {
inline constexpr double default_imbalance = 0.03;

/// The slot of every task. Immutable, and cheap to copy.
class TOPOMGR_API Mapping {
public:
    /// Throws InputError if a slot is outside 0..slots-1 or is overfilled. With no more tasks than slots, a
    /// slot holds one task; otherwise a load of floor((1 + imbalance) x ceil(total load / slots)).
    Mapping(std::vector<std::int32_t> slot_of_task, int slots, std::span<const std::int64_t> loads = {},
            double imbalance = default_imbalance);

    /// Task i in slot i or, with more tasks than slots, in equal consecutive blocks. Like a launcher it
    /// knows nothing of loads.
    static Mapping launcher_order(int tasks, int slots);

    [[nodiscard]] int task_count() const { return tasks_; }
    [[nodiscard]] int slot_count() const { return slots_; }
    [[nodiscard]] int slot_of(int task) const { return table_ != nullptr ? table_[task] : task; }
    [[nodiscard]] std::span<const std::int32_t> slots() const;
    /// Whether this is launcher_order() with a task in every slot, which needs no table.
    [[nodiscard]] bool is_identity() const { return table_ == nullptr && tasks_ == slots_; }

private:
    struct TOPOMGR_LOCAL Storage;
    enum class InOrder {};
    TOPOMGR_LOCAL explicit Mapping(InOrder tag, int tasks, int slots);

    std::shared_ptr<Storage> storage_;
    /// Null while task i is in slot i.
    const std::int32_t* table_ = nullptr;
    int tasks_ = 0;
    int slots_;
};
} // namespace topomgr
