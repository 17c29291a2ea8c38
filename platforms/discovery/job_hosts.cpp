#include "platforms/discovery/job_hosts.hpp"

#include "platforms/words.hpp"
#include "topomgr/detail/checked.hpp"
#include "topomgr/detail/strings.hpp"
#include "topomgr/io/hostlist.hpp"
#include "topomgr/limits.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>

namespace topomgr {
namespace {
int slot_count(std::string_view text) {
    const auto count = to_integer(trim(text));
    if (!count || *count < 0) {
        fail("expected a count, found {}", quoted(text));
    }
    return within_limit(*count, limits::nodes, "slots");
}

void append_slots(std::vector<std::string>& slots, const std::string& host, int count) {
    within_limit(std::ssize(slots) + count, limits::nodes, "slots");
    slots.insert(slots.end(), count, host);
}

/// "2(x3),1" is 2, 2, 2, 1.
std::vector<int> expand_counts(std::string_view list) {
    std::vector<int> counts;
    for (const std::string_view item : split(list, ',')) {
        const std::size_t open = item.ends_with(')') ? item.find("(x") : item.npos;
        const int repeats = open == item.npos ? 1 : slot_count(item.substr(open + 2, item.size() - open - 3));
        within_limit(std::ssize(counts) + repeats, limits::nodes, "hosts");
        counts.insert(counts.end(), repeats, slot_count(item.substr(0, open)));
    }
    return counts;
}

std::optional<JobHosts> slurm_hosts() {
    const char* variable =
        environment_variable("SLURM_JOB_NODELIST").empty() ? "SLURM_NODELIST" : "SLURM_JOB_NODELIST";
    std::vector<std::string> hosts =
        in_context(variable, [&] { return expand_hostlist(environment_variable(variable)); });
    if (hosts.empty()) {
        return std::nullopt;
    }
    // Inside a step on fewer nodes, the tasks are those of the step, and only the CPUs are the job's.
    std::string mismatch;
    for (const char* counted : {"SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE"}) {
        const std::string list = environment_variable(counted);
        if (list.empty()) {
            continue;
        }
        const std::vector<int> counts = in_context(counted, [&] { return expand_counts(list); });
        if (counts.size() != hosts.size()) {
            mismatch = fmt::format("{} has counts for {} nodes, but {} has {}", counted, counts.size(),
                                   variable, hosts.size());
            continue;
        }
        const bool in_cpus = std::string_view(counted).find("CPUS") != std::string_view::npos;
        const auto width = in_cpus ? to_integer(environment_variable("SLURM_CPUS_PER_TASK")).value_or(1) : 1;
        std::vector<std::string> slots;
        for (std::size_t host = 0; host < hosts.size(); ++host) {
            append_slots(slots, hosts[host],
                         static_cast<int>(counts[host] / std::max<std::int64_t>(width, 1)));
        }
        return mention_all(std::move(slots), fmt::format("Slurm ({}, {})", variable, counted));
    }
    if (!mismatch.empty()) {
        fail("{}; name the job's nodes with --hosts", mismatch);
    }
    return mention_all(std::move(hosts), fmt::format("Slurm ({})", variable));
}

std::optional<JobHosts> lsf_hosts() {
    std::vector<std::string> slots;
    const std::string counted = environment_variable("LSB_MCPU_HOSTS");
    const char* variable = counted.empty() ? "LSB_HOSTS" : "LSB_MCPU_HOSTS";
    in_context(variable, [&] {
        slots = expand_hostlist(counted.empty() ? environment_variable(variable) : "");
        std::string_view rest = counted;
        for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
            const int count = slot_count(take_word(rest));
            for (const std::string& host : expand_hostlist(word)) {
                append_slots(slots, host, count);
            }
        }
    });
    return slots.empty() ? std::nullopt
                         : std::optional(mention_all(std::move(slots), fmt::format("LSF ({})", variable)));
}

std::optional<JobHosts> hosts_in_file(const char* system, const char* variable) {
    const std::string file = environment_variable(variable);
    if (file.empty()) {
        return std::nullopt;
    }
    return JobHosts{in_context(variable, [&] { return read_allocation_file(file); }),
                    fmt::format("{} ({}={})", system, variable, file), file};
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

std::optional<JobHosts> discover_job_hosts() {
    using Finder = std::optional<JobHosts> (*)();
    constexpr std::array<Finder, 7> finders{
        slurm_hosts,
        [] { return hosts_in_file("PBS", "PBS_NODEFILE"); },
        [] { return hosts_in_file("Cobalt", "COBALT_NODEFILE"); },
        lsf_hosts,
        [] { return hosts_in_file("LSF", "LSB_DJOB_HOSTFILE"); },
        [] { return hosts_in_file("Open MPI", "OMPI_MCA_orte_default_hostfile"); },
        [] { return hosts_in_file("Open MPI", "PRTE_MCA_prte_default_hostfile"); },
    };
    for (const Finder find : finders) {
        if (auto job = find()) {
            return job;
        }
    }
    return std::nullopt;
}

std::string this_host_name() {
    std::array<char, 256> name{};
    return gethostname(name.data(), name.size() - 1) == 0 && name[0] != '\0' ? name.data() : "localhost";
}

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}
} // namespace topomgr
