#include "platforms/discovery/job_hosts.hpp"

#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/environment.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/names.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/support/words.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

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

/// srun deals `plane` ranks at a time to each host that has a slot left.
void deal_in_planes(JobHosts& job, int plane) {
    std::vector<std::span<const HostMention>> hosts;
    for (auto first = job.mentions.begin(); first != job.mentions.end(); first += std::ssize(hosts.back())) {
        hosts.emplace_back(first, std::find_if(first, job.mentions.end(), [&](const HostMention& next) {
                               return next.name != first->name;
                           }));
    }
    std::vector<HostMention> dealt;
    while (!hosts.empty()) {
        for (std::span<const HostMention>& left : hosts) {
            const std::size_t count = std::min<std::size_t>(plane, left.size());
            dealt.insert(dealt.end(), left.begin(), left.begin() + static_cast<int>(count));
            left = left.subspan(count);
        }
        std::erase_if(hosts, [](const auto& left) { return left.empty(); });
    }
    job.mentions = std::move(dealt);
}

/// Puts slots that are host by host into the order of the job's --distribution.
void distribute(JobHosts& job, const Environment& environment, const std::string& suffix) {
    const std::string value = lower_case(environment["SLURM_DISTRIBUTION" + suffix]);
    const std::string kind = value.substr(0, value.find_first_of(":,="));
    const std::string listed = environment["SLURM_ARBITRARY_NODELIST" + suffix];
    const std::string file = environment["SLURM_HOSTFILE"];
    if (kind == "cyclic") {
        deal_in_planes(job, 1);
    } else if (kind == "plane") {
        const std::string size = value.find('=') != value.npos ? value.substr(kind.size() + 1)
                                                               : environment["SLURM_DIST_PLANESIZE" + suffix];
        deal_in_planes(job,
                       std::max(in_context("SLURM_DIST_PLANESIZE", [&] { return slot_count(size); }), 1));
    } else if (kind == "arbitrary" && !listed.empty()) {
        job.mentions =
            mention_all(in_context("SLURM_ARBITRARY_NODELIST", [&] { return expand_hostlist(listed); }), "")
                .mentions;
    } else if (kind == "arbitrary" && !file.empty()) {
        job.mentions = in_context("SLURM_HOSTFILE", [&] { return read_allocation_file(file); });
        job.file = file;
    } else {
        job.is_in_slurms_blocks = true;
        return;
    }
    job.source += ", " + kind;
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
            JobHosts job = in_context(counted, [&] {
                return mention_runs(list, runs, fmt::format("Slurm ({}, {})", variable, counted));
            });
            if (&source == sources.data()) {
                distribute(job, environment, suffix);
            }
            return job;
        }
        mismatch =
            fmt::format("{} has counts for {} nodes, but {} has {}", counted, covered, variable, hosts);
    }
    if (!mismatch.empty()) {
        fail("{}; name the job's nodes with --hosts", mismatch);
    }
    JobHosts job = mention_all(expand_hostlist(list), fmt::format("Slurm ({})", variable));
    distribute(job, environment, suffix);
    return job;
}

/// Every component of a heterogeneous job, one after the other as srun numbers their ranks. Inside a step,
/// the plain variables describe the step.
std::optional<JobHosts> slurm_job(const Environment& environment) {
    std::optional<JobHosts> job =
        environment.find("SLURM_STEP_NUM_TASKS") ? slurm_hosts(environment, "") : std::nullopt;
    if (job || !(job = slurm_hosts(environment, "_HET_GROUP_0"))) {
        return job ? job : slurm_hosts(environment, "");
    }
    for (; const auto next = slurm_hosts(environment, fmt::format("_HET_GROUP_{}", job->components));
         ++job->components) {
        within_limit(std::ssize(job->mentions) + std::ssize(next->mentions), limits::nodes, "slots");
        job->mentions.insert(job->mentions.end(), next->mentions.begin(), next->mentions.end());
        job->source += "; " + next->source;
        job->is_in_slurms_blocks = false;
    }
    return job;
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
            job->is_discovered = true;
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
        [&] { return slurm_job(environment); },
        [&] { return hosts_in_file(environment, "PBS", "PBS_NODEFILE"); },
        [&] { return hosts_in_file(environment, "Cobalt", "COBALT_NODEFILE"); },
        [&] { return hosts_in_file(environment, "Grid Engine", "PE_HOSTFILE"); },
        [&] { return lsf_hosts(environment); },
        [&] { return hosts_in_file(environment, "Open MPI", "OMPI_MCA_orte_default_hostfile"); },
        [&] { return hosts_in_file(environment, "Open MPI", "PRTE_MCA_prte_default_hostfile"); },
    });
}
} // namespace topomgr
