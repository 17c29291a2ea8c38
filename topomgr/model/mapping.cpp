#include "topomgr/mapping.hpp"

#include "topomgr/model/slot_capacity.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/plural.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

namespace topomgr {
namespace {
void require_counts(std::int64_t tasks, int slots) {
    if (tasks < 1 || slots < 1) {
        fail("a mapping needs at least 1 task and 1 slot, got {} and {}", tasks, slots);
    }
    within_limit(std::max<std::int64_t>(tasks, slots), limits::ranks, "tasks or slots");
}
} // namespace

std::int64_t slot_capacity(int tasks, int slots, std::span<const std::int64_t> loads, double imbalance) {
    require_counts(tasks, slots);
    if (!(imbalance >= 0 && imbalance <= 1e6)) {
        fail("the imbalance is a fraction from 0 to 1000000, such as 0.03; got {}", imbalance);
    }
    if (!loads.empty() && std::ssize(loads) != tasks) {
        fail("{} for {}", counted(std::ssize(loads), "load"), counted(tasks, "task"));
    }
    if (tasks <= slots) {
        return 1;
    }
    std::int64_t total = loads.empty() ? tasks : 0;
    for (const std::int64_t load : loads) {
        total = checked_add(total, load, "the total load");
    }
    const std::int64_t mean = total / slots + (total % slots != 0 ? 1 : 0);
    // In whole billionths, because 1.03 x 100 is not 103 in binary floating point.
    constexpr std::int64_t billion = 1'000'000'000;
    __extension__ const __int128 capacity =
        static_cast<__int128>(mean) * (billion + std::llround(imbalance * billion)) / billion;
    return capacity > total ? total : static_cast<std::int64_t>(capacity);
}

struct Mapping::Storage {
    std::vector<std::int32_t> slot_of_task;
    /// The launcher's order is written out only when slots() asks for it.
    std::once_flag written_out;
};

Mapping::Mapping(InOrder /*tag*/, int tasks, int slots)
    : storage_(std::make_shared<Storage>()), tasks_(tasks), slots_(slots) {}

Mapping::Mapping(std::vector<std::int32_t> slot_of_task, int slots, std::span<const std::int64_t> loads,
                 double imbalance)
    : Mapping(InOrder{}, static_cast<int>(slot_of_task.size()), slots) {
    require_counts(std::ssize(slot_of_task), slots);
    storage_->slot_of_task = std::move(slot_of_task);
    table_ = storage_->slot_of_task.data();
    const std::int64_t capacity = slot_capacity(task_count(), slots, loads, imbalance);
    const bool one_each = task_count() <= slots;
    std::vector<std::int64_t> held(slots, 0);
    for (int task = 0; task < task_count(); ++task) {
        const int slot = slot_of(task);
        if (slot < 0 || slot >= slots) {
            fail("task {} is in slot {}, but the job has slots 0..{}", task, slot, slots - 1);
        }
        held[slot] += one_each || loads.empty() ? 1 : loads[task];
        if (held[slot] > capacity && one_each) {
            const auto other = std::find(table_, table_ + tasks_, slot);
            fail("tasks {} and {} are both in slot {}", other - table_, task, slot);
        }
        if (held[slot] > capacity) {
            fail("task {} brings slot {} to a load of {}, above its capacity of {}; allow more imbalance",
                 task, slot, held[slot], capacity);
        }
    }
}

Mapping Mapping::launcher_order(int tasks, int slots) {
    require_counts(tasks, slots);
    if (tasks <= slots) {
        return Mapping(InOrder{}, tasks, slots);
    }
    std::vector<std::int32_t> order(tasks);
    for (int task = 0; task < tasks; ++task) {
        order[task] = static_cast<std::int32_t>(std::int64_t{task} * slots / tasks);
    }
    return {std::move(order), slots};
}

std::span<const std::int32_t> Mapping::slots() const {
    if (table_ == nullptr) {
        std::call_once(storage_->written_out, [&] {
            storage_->slot_of_task.resize(tasks_);
            std::iota(storage_->slot_of_task.begin(), storage_->slot_of_task.end(), 0);
        });
    }
    return storage_->slot_of_task;
}
} // namespace topomgr
