#include "platforms/node/binding/policy.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
using Shape = BindingPolicy::Shape;

Shape parse_shape(const Settings& settings) {
    if (settings.has("binding") + settings.has("ranks-per-die") + settings.has("cpu-list") > 1) {
        fail("--binding, --ranks-per-die and --cpu-list each say where ranks go; give one");
    }
    if (const std::optional<int> named = settings.choice("binding")) {
        return std::array{Shape::packed, Shape::spread, Shape::whole_die, Shape::hardware_thread}[*named];
    }
    return settings.has("cpu-list")        ? Shape::listed
           : settings.has("ranks-per-die") ? Shape::ranks_per_die
                                           : Shape::automatic;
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

std::vector<int> sorted_cpus(const Settings& settings, const std::string& option) {
    std::vector<int> cpus;
    if (settings.has(option)) {
        cpus = in_context("--" + option, [&] { return parse_cpu_list(settings[option]); });
    }
    std::ranges::sort(cpus);
    return cpus;
}

int parse_cores_per_rank(const Settings& settings, const BindingPolicy& policy) {
    const bool sizes_itself = policy.shape == Shape::listed || policy.shape == Shape::whole_die ||
                              policy.shape == Shape::hardware_thread;
    if (sizes_itself && settings.has("cores-per-rank")) {
        fail("--cores-per-rank does not go with --cpu-list, --binding die or --binding thread, which say how "
             "much a rank gets");
    }
    if (lower_case(trim(settings["cores-per-rank"])) == "all") {
        return BindingPolicy::even_share;
    }
    return settings.count("cores-per-rank", BindingPolicy::enough_for_threads);
}
} // namespace

BindingPolicy::BindingPolicy(const Settings& settings)
    : shape(parse_shape(settings)), ranks_per_die(settings.count("ranks-per-die", 0)),
      threads_per_rank(settings.count("threads-per-rank", 0)),
      reserved_cores_per_die(settings.count("reserve-cores", 0)),
      performance_cores_only(settings.is_on("performance-cores")), share_cores(settings.is_on("share-cores")),
      grant(settings.environment()), most_ranks_per_gpu(settings.count("ranks-per-gpu", 0)) {
    threads_per_core = settings.count("threads-per-core", 0);
    const bool sizes_ranks = shape != Shape::automatic || settings.has("cores-per-rank") ||
                             threads_per_rank > 0 || threads_per_core > 0;
    chooses_cpus = sizes_ranks || reserved_cores_per_die > 0 || settings.has("reserve-cpus") ||
                   settings.has("allowed-cpus") || performance_cores_only;
    only_restricts_cpus = chooses_cpus && !sizes_ranks;
    chooses_nics = settings.has("nics") || settings.has("nic-policy");
    cores_per_rank = parse_cores_per_rank(settings, *this);
    gpus_per_rank =
        settings.has("gpus-per-rank") || most_ranks_per_gpu == 0 ? settings.whole("gpus-per-rank") : 1;
    if (shape == Shape::listed) {
        listed_cpus = in_context("--cpu-list", [&] { return parse_cpu_groups(settings["cpu-list"]); });
    }
    reserved_cpus = sorted_cpus(settings, "reserve-cpus");
    allowed_cpus = sorted_cpus(settings, "allowed-cpus");
    if (settings.has("nic-policy")) {
        even_nics = settings.chosen("nic-policy") == "even";
    }
}
} // namespace topomgr
