#include "platforms/node/binding/policy.hpp"

#include "platforms/node/binding/option_values.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>

namespace topomgr {
namespace {
using Shape = BindingPolicy::Shape;

Shape parse_shape(const NodeOptions& options) {
    if (!options.binding.empty() + !options.ranks_per_die.empty() + !options.cpu_list.empty() > 1) {
        fail("--binding, --ranks-per-die and --cpu-list each say where ranks go; give one");
    }
    if (options.binding.empty()) {
        return !options.cpu_list.empty()        ? Shape::listed
               : !options.ranks_per_die.empty() ? Shape::ranks_per_die
                                                : Shape::automatic;
    }
    for (const auto& [name, shape] : {std::pair{"packed", Shape::packed},
                                      {"spread", Shape::spread},
                                      {"die", Shape::whole_die},
                                      {"thread", Shape::hardware_thread}}) {
        if (lower_case(trim(options.binding)) == name) {
            return shape;
        }
    }
    fail("--binding: expected packed, spread, die or thread, found {}", quoted(options.binding));
}

/// "0,8,16" gives each rank one CPU, and "0-3:4-7" each a group.
std::vector<std::vector<int>> parse_cpu_groups(std::string_view text) {
    std::vector<std::vector<int>> groups;
    if (text.find(':') == std::string_view::npos) {
        for (const int cpu : parse_cpu_list(text)) {
            groups.push_back({cpu});
        }
        return groups;
    }
    int listed = 0;
    for (const std::string_view group : split(text.substr(0, text.find_last_not_of(": ") + 1), ':')) {
        groups.push_back(parse_cpu_list(group));
        listed = within_limit(listed + std::ssize(groups.back()), cpu_number_limit, "numbers in a list");
    }
    return groups;
}

int parse_cores_per_rank(const NodeOptions& options, const BindingPolicy& policy) {
    const bool sizes_itself = policy.shape == Shape::listed || policy.shape == Shape::whole_die ||
                              policy.shape == Shape::hardware_thread;
    if (sizes_itself && !options.cores_per_rank.empty()) {
        fail("--cores-per-rank does not go with --cpu-list, --binding die or --binding thread, which say how "
             "much a rank gets");
    }
    if (lower_case(trim(options.cores_per_rank)) == "all") {
        return BindingPolicy::even_share;
    }
    return parse_count("cores-per-rank", options.cores_per_rank, 1, BindingPolicy::enough_for_threads);
}
} // namespace

BindingPolicy::BindingPolicy(const NodeOptions& options)
    : shape(parse_shape(options)), ranks_per_die(parse_count("ranks-per-die", options.ranks_per_die, 1, 0)),
      threads_per_rank(parse_count("threads-per-rank", options.threads_per_rank, 1, 0)),
      threads_per_core(parse_count("threads-per-core", options.threads_per_core, 1, 0)),
      reserved_cores_per_die(parse_count("reserve-cores", options.reserve_cores, 0, 0)),
      performance_cores_only(parse_switch("performance-cores", options.performance_cores)),
      share_cores(parse_switch("share-cores", options.share_cores)),
      most_ranks_per_gpu(parse_count("ranks-per-gpu", options.ranks_per_gpu, 1, 0)) {
    cores_per_rank = parse_cores_per_rank(options, *this);
    gpus_per_rank = parse_count("gpus-per-rank", options.gpus_per_rank, 0, most_ranks_per_gpu > 0 ? 1 : 0);
    if (shape == Shape::listed) {
        listed_cpus = in_context("--cpu-list", [&] { return parse_cpu_groups(options.cpu_list); });
    }
    if (!options.reserve_cpus.empty()) {
        reserved_cpus = in_context("--reserve-cpus", [&] { return parse_cpu_list(options.reserve_cpus); });
        std::sort(reserved_cpus.begin(), reserved_cpus.end());
    }
    const std::string nic_policy = lower_case(trim(options.nic_policy));
    if (!nic_policy.empty() && nic_policy != "even" && nic_policy != "nearest") {
        fail("--nic-policy: expected even or nearest, found {}", quoted(options.nic_policy));
    }
    even_nics = nic_policy.empty() ? gpus_per_rank > 0 : nic_policy == "even";
}
} // namespace topomgr
