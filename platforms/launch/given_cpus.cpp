#include "platforms/launch/given_cpus.hpp"

#include "platforms/launch/rank_variables.hpp"
#include "platforms/node/binding/affinity.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/hexadecimal.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <set>

namespace topomgr {
namespace {
using Cpus = std::vector<int>;

/// "0x0F0", of any length; empty for anything else.
Cpus cpus_in_mask(std::string_view mask) {
    Cpus cpus;
    mask.remove_prefix(mask.starts_with("0x") ? 2 : 0);
    for (int first = 0; !mask.empty() && first < cpu_number_limit; first += 4, mask.remove_suffix(1)) {
        const auto digit = to_hexadecimal(mask.substr(mask.size() - 1));
        if (!digit) {
            return {};
        }
        for (int bit = 0; bit < 4; ++bit) {
            cpus.insert(cpus.end(), (*digit >> bit) & 1, first + bit);
        }
    }
    return cpus;
}

/// Each task's CPUs, from the list that srun repeats over a node's tasks; empty if it bound none.
std::vector<Cpus> slurm_bindings(const Environment& environment, int tasks) {
    const std::string type = environment["SLURM_CPU_BIND_TYPE"];
    const std::string list = environment["SLURM_CPU_BIND_LIST"];
    const bool has_masks = type.find("mask_cpu") != type.npos;
    if (!has_masks && type.find("map_cpu") == type.npos) {
        return {};
    }
    const std::vector<std::string_view> entries = split(list, ',');
    std::vector<Cpus> bindings;
    for (int task = 0; task < std::min(tasks, cpu_number_limit); ++task) {
        const std::string_view entry = entries[task % entries.size()];
        const std::int64_t cpu = to_integer(entry).value_or(-1);
        bindings.push_back(has_masks ? cpus_in_mask(entry)
                                     : Cpus(cpu >= 0 && cpu < cpu_number_limit ? 1 : 0, int(cpu)));
        if (bindings.back().empty()) {
            return {};
        }
    }
    return bindings;
}

/// "FIRST[:COUNT[:STRIDE]]" of OpenMP's places, with `cpus` standing for FIRST.
void add_interval(const Cpus& cpus, std::string_view count_and_stride, std::set<int>& all) {
    const std::vector<std::string_view> parts = split(count_and_stride, ':');
    const auto number = [&](std::size_t at) {
        const std::int64_t value = at < parts.size() ? to_integer(trim(parts[at])).value_or(1) : 1;
        return std::clamp<std::int64_t>(value, -cpu_number_limit, cpu_number_limit);
    };
    for (std::int64_t step = 0; step < number(1); ++step) {
        for (const int cpu : cpus) {
            if (const std::int64_t moved = cpu + step * number(2); moved >= 0 && moved < cpu_number_limit) {
                all.insert(static_cast<int>(moved));
            }
        }
    }
}

/// The CPUs that the user lists for OpenMP's threads, as in OMP_PLACES={0:4}:2:4 or GOMP_CPU_AFFINITY=0-7:2.
Cpus openmp_cpus(const Environment& environment) {
    std::set<int> all;
    const std::string places = environment["OMP_PLACES"];
    for (const std::string_view place : split(places, '{')) {
        if (const std::size_t end = place.find('}'); end != place.npos) {
            std::set<int> inside;
            for (const std::string_view item : split(place.substr(0, end), ',')) {
                const auto first = to_integer(trim(item.substr(0, item.find(':'))));
                add_interval(first && *first < cpu_number_limit ? Cpus{int(*first)} : Cpus{}, item, inside);
            }
            add_interval({inside.begin(), inside.end()}, place.substr(end, place.find(',', end) - end), all);
        }
    }
    std::string listed = places.empty() ? environment["GOMP_CPU_AFFINITY"] : "";
    std::ranges::replace(listed, ' ', ',');
    std::ranges::replace(listed, ':', '/');
    for (const std::string_view item : split(listed, ',')) {
        for (const int cpu :
             item.empty() ? Cpus{} : in_context("GOMP_CPU_AFFINITY", [&] { return parse_cpu_list(item); })) {
            all.insert(cpu);
        }
    }
    return {all.begin(), all.end()};
}
} // namespace

ProcessCpus ProcessCpus::of_this_process(int parent) {
    return {local_cpu_binding(), cpu_binding_of(parent), reachable_cpus()};
}

GivenCpus::GivenCpus(const LaunchedRank& process, const Environment& environment, const ProcessCpus& seen,
                     int node_cpus)
    : allowed(seen.reachable) {
    const bool is_slurms = is_slurm_task(process, environment);
    const std::vector<Cpus> tasks =
        is_slurms ? slurm_bindings(environment, process.local_size.value_or(0)) : std::vector<Cpus>();
    const bool is_narrow = seen.own != seen.reachable;
    // torchrun binds nothing, and Open MPI 4 says whether it has.
    const bool is_known_unbound = !process.local_rank ||
                                  (environment.find("LOCAL_WORLD_SIZE") && !is_slurms) ||
                                  environment["OMPI_MCA_hwloc_base_binding_policy"] == "none" ||
                                  (is_slurms && environment["SLURM_CPU_BIND_TYPE"] == "none");
    if (process.local_rank < std::ssize(tasks) && !tasks.empty() &&
        (seen.own.empty() || seen.own == tasks[*process.local_rank])) {
        std::set<int> together;
        std::size_t sum = 0;
        for (const Cpus& task : tasks) {
            together.insert(task.begin(), task.end());
            sum += task.size();
        }
        // Without control groups, a job that shares its node is kept to its CPUs by these masks alone.
        if (to_integer(environment["SLURM_CPUS_ON_NODE"]) <
            (allowed.empty() ? node_cpus : std::ssize(allowed))) {
            allowed.assign(together.begin(), together.end());
        }
        if (sum == together.size()) {
            of_ranks = tasks;
        }
        own = tasks[*process.local_rank];
    } else if (is_narrow && is_known_unbound) {
        allowed = seen.own;
    } else if (const bool is_told = environment.find("OMPI_MCA_orte_bound_at_launch").has_value();
               is_narrow || is_told) {
        own = seen.own;
        is_fixed = !is_told && seen.own == seen.of_parent;
    }
    if (Cpus listed = openmp_cpus(environment); !listed.empty()) {
        const Cpus& within = own.empty() ? allowed : own;
        std::erase_if(listed,
                      [&](int cpu) { return !within.empty() && !std::ranges::binary_search(within, cpu); });
        if (!listed.empty()) {
            own = listed;
            of_ranks.clear();
            is_fixed = true;
        }
    }
}
} // namespace topomgr
