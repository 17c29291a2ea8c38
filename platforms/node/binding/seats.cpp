#include "platforms/node/binding/seats.hpp"

#include "platforms/node/binding/bound_nodes.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/cpu_sets.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace topomgr {
namespace {
using Shape = BindingPolicy::Shape;
using Seats = std::vector<Binding>;

constexpr int most_shared_cpus = 1 << 20;

/// What no seat may straddle, finest first.
enum class Border { locality, die, package, none };

class SeatCutter {
public:
    SeatCutter(const NodeLayout& layout, int ranks, const BindingPolicy& policy)
        : layout_(layout), ranks_(ranks), policy_(policy) {
        std::vector<int> seen_on(layout.dies.size());
        for (int index = 0; index < std::ssize(layout.cores); ++index) {
            const Core& core = layout.cores[index];
            const bool reserved = std::any_of(core.cpus.begin(), core.cpus.end(), [&](int cpu) {
                return std::binary_search(policy.reserved_cpus.begin(), policy.reserved_cpus.end(), cpu);
            });
            if (seen_on[core.die]++ >= policy.reserved_cores_per_die && !reserved &&
                !(policy.performance_cores_only && core.efficiency)) {
                usable_.push_back(index);
            }
        }
        if (usable_.empty()) {
            fail("the options leave no core of {} for ranks", quoted(layout.name));
        }
        width_ = policy.cores_per_rank == BindingPolicy::even_share           ? even_share()
                 : policy.cores_per_rank == BindingPolicy::enough_for_threads ? cores_for_threads()
                                                                              : policy.cores_per_rank;
    }

    /// Seats of cores_per_rank cores, within the finest border from `finest` on that leaves one for each
    /// rank.
    [[nodiscard]] Seats enough_seats(Border finest) const {
        Seats seats;
        for (int border = static_cast<int>(finest); border <= static_cast<int>(Border::none); ++border) {
            seats = cut(static_cast<Border>(border), width_);
            if (std::ssize(seats) >= ranks_) {
                break;
            }
        }
        return shared(std::move(seats), width_ == 1 ? "a core" : fmt::format("{} cores", width_),
                      std::ssize(usable_));
    }

    [[nodiscard]] Seats whole_dies() const {
        const Seats seats = cut(Border::die, 0);
        return shared(seats, "a die", std::ssize(seats));
    }

    [[nodiscard]] Seats hardware_threads() const {
        Seats seats;
        for (const int core : usable_) {
            for (const int cpu : seat_of({core}).cpus) {
                seats.push_back({{core}, {cpu}});
            }
        }
        return shared(seats, "a hardware thread", std::ssize(seats));
    }

    [[nodiscard]] Seats first_on_each_die() const {
        Seats seats = cut(Border::die, width_);
        std::vector<int> taken(layout_.dies.size());
        Seats kept;
        for (Binding& seat : seats) {
            if (taken[die_of(seat)]++ < policy_.ranks_per_die) {
                kept.push_back(std::move(seat));
            }
        }
        if (std::ssize(kept) < ranks_) {
            fail("{} ranks on a node do not fit at {} per die: {} has room for {}", ranks_,
                 policy_.ranks_per_die, quoted(layout_.name), kept.size());
        }
        return kept;
    }

    [[nodiscard]] Seats listed() const {
        if (std::ssize(policy_.listed_cpus) < ranks_) {
            fail("--cpu-list has CPUs for {} ranks, but a node has {}", policy_.listed_cpus.size(), ranks_);
        }
        const std::vector<int> allowed = seat_of(usable_).cpus;
        std::set<int> taken;
        Seats seats;
        for (int rank = 0; rank < ranks_; ++rank) {
            for (const int cpu : policy_.listed_cpus[rank]) {
                if (!std::binary_search(allowed.begin(), allowed.end(), cpu)) {
                    fail("--cpu-list: {} has no CPU {} for ranks; the allowed CPUs are {}",
                         quoted(layout_.name), cpu, format_cpu_list(allowed));
                }
                if (!taken.insert(cpu).second && !policy_.share_cores) {
                    fail("--cpu-list names CPU {} twice; add --share-cores if that is meant", cpu);
                }
            }
            seats.push_back(binding_of_cpus(layout_, policy_.listed_cpus[rank]));
        }
        return seats;
    }

    /// Deals ranks to packages, then to dies, and spaces them out within each die.
    [[nodiscard]] Seats spread(const Seats& seats) const {
        std::map<int, std::vector<const Binding*>> on_die;
        for (const Binding& seat : seats) {
            on_die[die_of(seat)].push_back(&seat);
        }
        std::map<int, std::size_t> die_load;
        std::map<int, std::size_t> package_load;
        const auto fullness = [&](const auto& entry) {
            const auto& [die, offered] = entry;
            return std::tuple(die_load[die] == offered.size(), package_load[layout_.dies[die].package],
                              die_load[die]);
        };
        for (int rank = 0; rank < ranks_; ++rank) {
            const int die = std::min_element(on_die.begin(), on_die.end(), [&](const auto& a, const auto& b) {
                                return fullness(a) < fullness(b);
                            })->first;
            ++die_load[die];
            ++package_load[layout_.dies[die].package];
        }
        Seats chosen;
        for (const auto& [die, offered] : on_die) {
            for (std::size_t index = 0; index < die_load[die]; ++index) {
                chosen.push_back(*offered[index * offered.size() / die_load[die]]);
            }
        }
        return chosen;
    }

private:
    [[nodiscard]] int die_of(const Binding& seat) const { return layout_.cores[seat.cores.front()].die; }

    [[nodiscard]] int even_share() const {
        int share = static_cast<int>(usable_.size()) / ranks_;
        if (policy_.shape == Shape::ranks_per_die) {
            for (const Binding& die : cut(Border::die, 0)) {
                share = std::min(share, static_cast<int>(die.cores.size()) / policy_.ranks_per_die);
            }
        }
        return std::max(share, 1);
    }

    /// A core may have fewer hardware threads than the policy would use.
    [[nodiscard]] int cores_for_threads() const {
        int per_core = std::max(policy_.threads_per_core, 1);
        for (const int core : usable_) {
            per_core = std::min(per_core, static_cast<int>(layout_.cores[core].cpus.size()));
        }
        return (std::max(policy_.threads_per_rank, 1) + per_core - 1) / per_core;
    }

    [[nodiscard]] Binding seat_of(std::vector<int> cores) const {
        Binding seat{std::move(cores), {}};
        for (const int core : seat.cores) {
            const std::vector<int>& cpus = layout_.cores[core].cpus;
            const auto count = policy_.threads_per_core > 0
                                   ? std::min<std::ptrdiff_t>(policy_.threads_per_core, std::ssize(cpus))
                                   : std::ssize(cpus);
            seat.cpus.insert(seat.cpus.end(), cpus.begin(), cpus.begin() + count);
        }
        std::sort(seat.cpus.begin(), seat.cpus.end());
        return seat;
    }

    /// Equal for cores on the same side of every border.
    [[nodiscard]] std::vector<int> side_of(int index, Border border) const {
        const Core& core = layout_.cores[index];
        std::vector<int> side{border == Border::none      ? 0
                              : border == Border::package ? layout_.dies[core.die].package
                                                          : core.die};
        for (int device = 0; border == Border::locality && device < std::ssize(layout_.devices); ++device) {
            const std::vector<int>& near = layout_.devices[device].cpus;
            if (layout_.devices[device].is_accelerator() &&
                std::binary_search(near.begin(), near.end(), core.cpus.front())) {
                side.push_back(device);
            }
        }
        return side;
    }

    /// A `width` of 0 takes all cores of each side.
    [[nodiscard]] Seats cut(Border border, int width) const {
        Seats seats;
        std::map<std::vector<int>, std::vector<int>> open;
        for (const int core : usable_) {
            std::vector<int>& cores = open[side_of(core, border)];
            cores.push_back(core);
            if (std::ssize(cores) == width) {
                seats.push_back(seat_of(std::exchange(cores, {})));
            }
        }
        for (auto side = open.begin(); width == 0 && side != open.end(); ++side) {
            seats.push_back(seat_of(side->second));
        }
        return seats;
    }

    /// Repeats seats evenly if there are too few and ranks may share them.
    [[nodiscard]] Seats shared(Seats seats, const std::string& need, std::ptrdiff_t available) const {
        if (std::ssize(seats) >= ranks_) {
            return seats;
        }
        if (!policy_.share_cores || seats.empty()) {
            fail("{} ranks on a node need {} each, but {} has {}: the allowed CPUs are {}{}", ranks_, need,
                 quoted(layout_.name), available, format_cpu_list(seat_of(usable_).cpus),
                 seats.empty() ? "" : "; --share-cores lets ranks share them");
        }
        const auto narrower = [](const Binding& a, const Binding& b) {
            return a.cpus.size() < b.cpus.size();
        };
        within_limit(ranks_ * std::ssize(std::max_element(seats.begin(), seats.end(), narrower)->cpus),
                     most_shared_cpus, "CPUs in all of a node's bindings");
        Seats repeated;
        for (std::int64_t rank = 0; rank < ranks_; ++rank) {
            repeated.push_back(seats[rank * seats.size() / ranks_]);
        }
        return repeated;
    }

    const NodeLayout& layout_;
    int ranks_;
    const BindingPolicy& policy_;
    std::vector<int> usable_;
    int width_ = 1;
};
} // namespace

Seats choose_seats(const NodeLayout& layout, int ranks, const BindingPolicy& policy) {
    const SeatCutter cutter(layout, ranks, policy);
    Seats seats;
    switch (policy.shape) {
    case Shape::spread:
        return cutter.spread(cutter.enough_seats(Border::die));
    case Shape::whole_die:
        return cutter.spread(cutter.whole_dies());
    case Shape::listed:
        return cutter.listed();
    case Shape::hardware_thread:
        seats = cutter.hardware_threads();
        break;
    case Shape::ranks_per_die:
        seats = cutter.first_on_each_die();
        break;
    case Shape::automatic:
    case Shape::packed:
        seats = cutter.enough_seats(Border::die);
        break;
    }
    seats.resize(ranks);
    return seats;
}

Seats offer_seats(const NodeLayout& layout, int ranks, const BindingPolicy& policy) {
    return SeatCutter(layout, ranks, policy).enough_seats(Border::locality);
}

Binding binding_of_cpus(const NodeLayout& layout, std::span<const int> cpus) {
    const std::set<int> wanted(cpus.begin(), cpus.end());
    Binding binding;
    for (int core = 0; core < std::ssize(layout.cores); ++core) {
        const std::size_t before = binding.cpus.size();
        std::copy_if(layout.cores[core].cpus.begin(), layout.cores[core].cpus.end(),
                     std::back_inserter(binding.cpus), [&](int cpu) { return wanted.contains(cpu); });
        if (binding.cpus.size() > before) {
            binding.cores.push_back(core);
        }
    }
    if (binding.cores.empty()) {
        fail("{} has none of the CPUs {}", quoted(layout.name),
             format_cpu_list(std::vector(wanted.begin(), wanted.end())));
    }
    std::sort(binding.cpus.begin(), binding.cpus.end());
    return binding;
}
} // namespace topomgr
