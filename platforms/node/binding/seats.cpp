#include "platforms/node/binding/seats.hpp"

#include "platforms/node/binding/bound_nodes.hpp"
#include "platforms/node/binding/device_assignment.hpp"
#include "topomgr/model/inside_routes.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/cpu_sets.hpp"

#include <algorithm>
#include <array>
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
enum class Border { cache, die, numa, package, none };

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
                !(policy.performance_cores_only && core.efficiency) && !seat_of({index}).cpus.empty()) {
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

    [[nodiscard]] int width() const { return width_; }
    /// Whether no core need be shared.
    [[nodiscard]] bool has_room() const { return std::int64_t{width_} * ranks_ <= std::ssize(usable_); }

    /// At least a seat for each rank, in core order. As many as can be lie within the finest border, and the
    /// rest are made of the cores that this leaves over. With `by_device`, the accelerators' localities are
    /// borders too.
    [[nodiscard]] Seats enough_seats(int width, bool by_device) const {
        Seats seats;
        std::vector<int> left = usable_;
        for (const Border border :
             {Border::cache, Border::die, Border::numa, Border::package, Border::none}) {
            if (std::ssize(seats) < ranks_) {
                std::ranges::move(cut(left, border, width, by_device && border <= Border::numa),
                                  std::back_inserter(seats));
            }
            if (std::ssize(seats) < ranks_ && by_device && border == Border::numa) {
                std::ranges::move(cut(left, border, width), std::back_inserter(seats));
            }
        }
        std::ranges::sort(seats, {}, [](const Binding& seat) { return seat.cores.front(); });
        return shared(std::move(seats), width == 1 ? "a core" : fmt::format("{} cores", width),
                      std::ssize(usable_));
    }

    /// How many usable cores are next to the device.
    [[nodiscard]] int cores_near(int device) const {
        return static_cast<int>(
            std::ranges::count_if(usable_, [&](int core) { return is_near(core, device); }));
    }

    [[nodiscard]] bool is_near(int core, int device) const {
        return std::ranges::binary_search(layout_.devices[device].cpus, layout_.cores[core].cpus.front());
    }

    /// Adds free cores to each seat until it has the full width: those next to its GPU first, for every seat,
    /// and then the nearest.
    void widen(Seats& seats) const {
        std::set<int> free(usable_.begin(), usable_.end());
        for (const Binding& seat : seats) {
            std::ranges::for_each(seat.cores, [&](int core) { free.erase(core); });
        }
        for (const bool only_near : {true, false}) {
            for (Binding& seat : seats) {
                const Core& home = layout_.cores[seat.cores.front()];
                std::vector<std::tuple<bool, int, int>> offers;
                for (const int core : free) {
                    const Core& other = layout_.cores[core];
                    if (!only_near ||
                        std::ranges::any_of(seat.gpus, [&](int gpu) { return is_near(core, gpu); })) {
                        offers.emplace_back(layout_.dies[other.die].numa != layout_.dies[home.die].numa,
                                            2 * die_distance(layout_, home.die, other.die) +
                                                int{other.cache != home.cache},
                                            core);
                    }
                }
                std::ranges::sort(offers);
                for (auto offer = offers.begin(); offer != offers.end() && std::ssize(seat.cores) < width_;
                     ++offer) {
                    free.erase(seat.cores.emplace_back(std::get<2>(*offer)));
                }
            }
        }
        for (Binding& seat : seats) {
            std::ranges::sort(seat.cores);
            seat.cpus = seat_of(seat.cores).cpus;
        }
    }

    [[nodiscard]] Seats whole_dies() const {
        const Seats seats = cut_all(Border::die, 0);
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
        std::vector<int> left = usable_;
        Seats seats = cut(left, Border::cache, width_);
        std::ranges::move(cut(left, Border::die, width_), std::back_inserter(seats));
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
        std::ranges::sort(kept, {}, [](const Binding& seat) { return seat.cores.front(); });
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

    /// Deals ranks to NUMA nodes, so that all memory channels work, then to packages, dies and caches, and
    /// spaces them out within each cache.
    [[nodiscard]] Seats spread(const Seats& seats) const {
        static constexpr std::array borders{Border::numa, Border::package, Border::die, Border::cache};
        std::map<std::pair<Border, std::vector<int>>, std::size_t> loads;
        struct Group {
            std::vector<const Binding*> offered;
            /// Of what it lies in, for each border.
            std::array<std::size_t*, borders.size()> load;
        };
        std::map<std::vector<int>, Group> groups;
        for (const Binding& seat : seats) {
            Group& group = groups[side_of(seat.cores.front(), Border::cache)];
            group.offered.push_back(&seat);
            std::ranges::transform(borders, group.load.begin(), [&](Border border) {
                return &loads[{border, side_of(seat.cores.front(), border)}];
            });
        }
        const auto fullness = [](const auto& entry) {
            const auto& [offered, load] = entry.second;
            return std::tuple(*load[3] == offered.size(), *load[0], *load[1], *load[2], *load[3]);
        };
        for (int rank = 0; rank < ranks_; ++rank) {
            for (std::size_t* load : std::ranges::min_element(groups, {}, fullness)->second.load) {
                ++*load;
            }
        }
        Seats chosen;
        for (const auto& [side, group] : groups) {
            for (std::size_t index = 0, count = *group.load.back(); index < count; ++index) {
                chosen.push_back(*group.offered[index * group.offered.size() / count]);
            }
        }
        std::ranges::stable_sort(chosen, {}, [](const Binding& seat) { return seat.cores.front(); });
        return chosen;
    }

private:
    [[nodiscard]] int die_of(const Binding& seat) const { return layout_.cores[seat.cores.front()].die; }

    [[nodiscard]] int even_share() const {
        int share = static_cast<int>(usable_.size()) / ranks_;
        if (policy_.shape == Shape::ranks_per_die) {
            for (const Binding& die : cut_all(Border::die, 0)) {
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
        if (policy_.threads_per_rank > 0) {
            return (policy_.threads_per_rank + per_core - 1) / per_core;
        }
        // A site's Slurm may count cores or hardware threads, so a rank gets a core for each if there is
        // room.
        const int granted = std::max({policy_.grant.cpus, policy_.grant.threads, 1});
        return std::min((granted + per_core - 1) / per_core, even_share());
    }

    [[nodiscard]] Binding seat_of(std::vector<int> cores) const {
        Binding seat{std::move(cores), {}};
        for (const int core : seat.cores) {
            std::vector<int> cpus = layout_.cores[core].cpus;
            std::erase_if(cpus, [&](int cpu) {
                return !policy_.allowed_cpus.empty() &&
                       !std::ranges::binary_search(policy_.allowed_cpus, cpu);
            });
            const int most =
                policy_.threads_per_core > 0 ? policy_.threads_per_core : policy_.grant.threads_per_core;
            cpus.resize(most > 0 ? std::min<std::size_t>(most, cpus.size()) : cpus.size());
            seat.cpus.insert(seat.cpus.end(), cpus.begin(), cpus.end());
        }
        std::sort(seat.cpus.begin(), seat.cpus.end());
        return seat;
    }

    /// Equal for cores on the same side of the border.
    [[nodiscard]] std::vector<int> side_of(int index, Border border, bool by_device = false) const {
        const Core& core = layout_.cores[index];
        const Die& die = layout_.dies[core.die];
        std::vector<int> side = border == Border::cache     ? std::vector{core.die, core.cache}
                                : border == Border::die     ? std::vector{core.die}
                                : border == Border::numa    ? std::vector{die.numa, die.package}
                                : border == Border::package ? std::vector{die.package}
                                                            : std::vector<int>{};
        for (int device = 0; by_device && device < std::ssize(layout_.devices); ++device) {
            if (layout_.devices[device].is_accelerator() && is_near(index, device)) {
                side.push_back(device);
            }
        }
        return side;
    }

    /// Takes seats out of `cores`. A `width` of 0 takes all cores of each side.
    [[nodiscard]] Seats cut(std::vector<int>& cores, Border border, int width, bool by_device = false) const {
        Seats seats;
        std::map<std::vector<int>, std::vector<int>> open;
        for (const int core : std::exchange(cores, {})) {
            std::vector<int>& together = open[side_of(core, border, by_device)];
            together.push_back(core);
            if (std::ssize(together) == width) {
                seats.push_back(seat_of(std::exchange(together, {})));
            }
        }
        for (const auto& [side, rest] : open) {
            if (width == 0) {
                seats.push_back(seat_of(rest));
            } else {
                cores.insert(cores.end(), rest.begin(), rest.end());
            }
        }
        std::ranges::sort(cores);
        return seats;
    }

    [[nodiscard]] Seats cut_all(Border border, int width) const {
        std::vector<int> cores = usable_;
        return cut(cores, border, width);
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
    case Shape::automatic:
    case Shape::spread:
        return cutter.spread(cutter.enough_seats(cutter.width(), false));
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
    case Shape::packed:
        seats = cutter.enough_seats(cutter.width(), false);
        break;
    }
    seats.resize(ranks);
    return seats;
}

Seats seats_near_gpus(const NodeLayout& layout, int ranks, const BindingPolicy& policy) {
    const SeatCutter cutter(layout, ranks, policy);
    const auto assign = [&](int width) {
        return assign_gpus(layout, cutter.enough_seats(width, true), ranks, policy);
    };
    Seats seats = assign(cutter.width());
    // Where a GPU's own cores are too few for its ranks, each gets its part of them, and the rest from
    // elsewhere.
    std::map<std::vector<int>, int> ranks_near;
    for (const Binding& seat : seats) {
        ++ranks_near[layout.devices[seat.gpus.front()].cpus];
    }
    int part = cutter.width();
    for (const Binding& seat : seats) {
        if (const int near = cutter.cores_near(seat.gpus.front()); near > 0) {
            part = std::clamp(near / ranks_near[layout.devices[seat.gpus.front()].cpus], 1, part);
        }
    }
    if (part < cutter.width() && cutter.has_room()) {
        seats = assign(part);
        cutter.widen(seats);
    }
    return seats;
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
