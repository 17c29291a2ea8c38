#include "platforms/discovery/job_hosts.hpp"

#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/environment.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/names.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/support/words.hpp"

#include <array>
#include <functional>

namespace topomgr {
namespace {
int slot_count(std::string_view text) {
    const auto count = to_integer(trim(text));
    if (!count || *count < 0) {
        fail("expected a count, found {}", quoted(text));
    }
    return within_limit(*count, limits::nodes, "slots");
}

/// So many hosts in a row have so many slots each.
struct Run {
    int hosts;
    int slots;
};

/// "2(x3),1" is three hosts with 2, then one with 1. It takes `width` of what is counted to make a slot.
std::vector<Run> parse_runs(std::string_view list, std::int64_t width) {
    std::vector<Run> runs;
    for (const std::string_view item : split(list, ',')) {
        const RepeatedCount run(item);
        runs.push_back({slot_count(run.hosts), static_cast<int>(slot_count(run.count) / width)});
    }
    return runs;
}

/// One mention for each slot. The runs cover the list's hosts exactly.
JobHosts mention_runs(std::string_view list, const std::vector<Run>& runs, std::string source) {
    std::int64_t slots = 0;
    for (const Run run : runs) {
        slots = within_limit(slots + std::int64_t{run.hosts} * run.slots, limits::nodes, "slots");
    }
    if (slots == 0) {
        fail("no host has a slot; name the job's nodes with --hosts");
    }
    JobHosts job{{}, std::move(source)};
    job.mentions.reserve(slots);
    const std::vector<std::string> hosts = expand_hostlist(list);
    auto host = hosts.begin();
    for (const Run run : runs) {
        for (const auto end = host + run.hosts; host != end; ++host) {
            job.mentions.insert(job.mentions.end(), run.slots, {*host});
        }
    }
    return job;
}

/// `suffix` ends the name of each variable.
std::optional<JobHosts> slurm_hosts(const Environment& environment, const std::string& suffix) {
    const std::string variable =
        (environment["SLURM_JOB_NODELIST" + suffix].empty() ? "SLURM_NODELIST" : "SLURM_JOB_NODELIST") +
        suffix;
    const std::string list = environment[variable];
    const std::int64_t hosts = in_context(variable, [&] { return hostlist_size(list); });
    if (hosts == 0) {
        return std::nullopt;
    }
    const std::int64_t cpus_per_task =
        std::max<std::int64_t>(to_integer(environment["SLURM_CPUS_PER_TASK" + suffix]).value_or(1), 1);
    // Inside a step on fewer nodes, the tasks are those of the step, and only the CPUs are the job's.
    const std::array<std::pair<const char*, std::int64_t>, 2> sources{
        {{"SLURM_TASKS_PER_NODE", 1}, {"SLURM_JOB_CPUS_PER_NODE", cpus_per_task}}};
    std::string mismatch;
    for (const auto& source : sources) {
        const std::string counted = source.first + suffix;
        const std::string counts = environment[counted];
        if (counts.empty()) {
            continue;
        }
        const std::vector<Run> runs = in_context(counted, [&] { return parse_runs(counts, source.second); });
        std::int64_t covered = 0;
        for (const Run run : runs) {
            covered += run.hosts;
        }
        if (covered == hosts) {
            return in_context(counted, [&] {
                return mention_runs(list, runs, fmt::format("Slurm ({}, {})", variable, counted));
            });
        }
        mismatch =
            fmt::format("{} has counts for {} nodes, but {} has {}", counted, covered, variable, hosts);
    }
    if (!mismatch.empty()) {
        fail("{}; name the job's nodes with --hosts", mismatch);
    }
    return mention_all(expand_hostlist(list), fmt::format("Slurm ({})", variable));
}

/// "a 2 b 1"
std::optional<JobHosts> lsf_counted_hosts(const Environment& environment) {
    constexpr const char* variable = "LSB_MCPU_HOSTS";
    const std::string text = environment[variable];
    return in_context(variable, [&]() -> std::optional<JobHosts> {
        std::string list;
        std::vector<Run> runs;
        std::string_view rest = trim(text);
        for (std::string_view host = take_word(rest); !host.empty(); host = take_word(rest)) {
            if (!is_host_name(host)) {
                fail("expected a host's name, found {}", quoted(host));
            }
            list.append(host) += ',';
            runs.push_back({1, slot_count(take_word(rest))});
        }
        return runs.empty() ? std::nullopt
                            : std::optional(mention_runs(list, runs, fmt::format("LSF ({})", variable)));
    });
}

/// "a a b"
std::optional<JobHosts> lsf_listed_hosts(const Environment& environment) {
    constexpr const char* variable = "LSB_HOSTS";
    auto slots = in_context(variable, [&] { return expand_hostlist(environment[variable]); });
    return slots.empty() ? std::nullopt
                         : std::optional(mention_all(std::move(slots), fmt::format("LSF ({})", variable)));
}

std::optional<JobHosts> hosts_in_file(const Environment& environment, const char* system,
                                      const char* variable) {
    const std::string file = environment[variable];
    if (file.empty()) {
        return std::nullopt;
    }
    return JobHosts{in_context(variable, [&] { return read_allocation_file(file); }),
                    fmt::format("{} ({}={})", system, variable, file), file};
}

std::optional<JobHosts> first_found(std::initializer_list<std::function<std::optional<JobHosts>()>> finders) {
    for (const auto& find : finders) {
        if (auto job = find()) {
            return job;
        }
    }
    return std::nullopt;
}

/// Under IBM's CSM, as on Summit, LSF lists first a slot on the launch node, where jsrun starts no rank.
std::optional<JobHosts> lsf_hosts(const Environment& environment) {
    std::optional<JobHosts> job = first_found(
        {[&] { return lsf_counted_hosts(environment); }, [&] { return lsf_listed_hosts(environment); },
         [&] { return hosts_in_file(environment, "LSF", "LSB_DJOB_HOSTFILE"); }});
    if (job && !environment["CSM_ALLOCATION_ID"].empty() && job->mentions.size() > 1 &&
        job->mentions[0].name != job->mentions[1].name) {
        job->source += fmt::format(", without the launch node {}", job->mentions[0].name);
        job->mentions.erase(job->mentions.begin());
    }
    return job;
}
} // namespace

std::vector<std::string> JobHosts::names() const {
    std::vector<std::string> all;
    all.reserve(mentions.size());
    for (const HostMention& mention : mentions) {
        all.push_back(mention.name);
    }
    return all;
}

JobHosts mention_all(std::vector<std::string> hosts, std::string source) {
    JobHosts job{{}, std::move(source)};
    job.mentions.reserve(hosts.size());
    for (std::string& host : hosts) {
        job.mentions.push_back({std::move(host)});
    }
    return job;
}

std::optional<JobHosts> discover_job_hosts(const Environment& environment) {
    return first_found({
        [&] { return slurm_hosts(environment, ""); },
        // salloc sets only these for a heterogeneous job. Plain srun launches on the first component.
        [&] { return slurm_hosts(environment, "_HET_GROUP_0"); },
        [&] { return hosts_in_file(environment, "PBS", "PBS_NODEFILE"); },
        [&] { return hosts_in_file(environment, "Cobalt", "COBALT_NODEFILE"); },
        [&] { return lsf_hosts(environment); },
        [&] { return hosts_in_file(environment, "Open MPI", "OMPI_MCA_orte_default_hostfile"); },
        [&] { return hosts_in_file(environment, "Open MPI", "PRTE_MCA_prte_default_hostfile"); },
    });
}
} // namespace topomgr
