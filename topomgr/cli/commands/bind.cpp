#include "platforms/node/binding/affinity.hpp"
#include "topomgr/cli/child_process.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/job/rank_process.hpp"
#include "topomgr/support/cpu_sets.hpp"

namespace topomgr::cli {
namespace {
struct Bind final : Command {
    void declare(Arguments& arguments) override {
        arguments.choice("--memory",
                         {{"bind", MemoryPolicy::bind},
                          {"preferred", MemoryPolicy::preferred},
                          {"interleave", MemoryPolicy::interleave},
                          {"none", std::nullopt}},
                         "How memory is tied to the NUMA nodes of the rank's cores", memory);
        arguments.flag("--variables-only", "Bind neither CPUs nor memory", variables_only);
        arguments.list("--keep", "NAME", "Leave this variable as it is; may be repeated", kept);
        arguments.flag("--report", "Have every rank say what it gets, and not only rank 0", report);
        arguments.integer("--rank", "This process's rank (default: as the launcher says)", rank);
        arguments.integer("--local-rank", "Its rank on this node (default: as the launcher says)",
                          local_rank);
        arguments.program(program);
    }

    /// With --report, every variable that it has; otherwise only those that change, and no long one.
    [[nodiscard]] std::string describe_changes(const RankSetup& setup, bool keeps_cpus,
                                               const Environment& before) const {
        std::string line =
            fmt::format("{} CPUs {}", keeps_cpus ? "keeps" : "gets", format_cpu_list(setup.cpus));
        for (const auto& [name, value] : setup.variables) {
            if (report ? value.has_value() : value != before.find(name) && !name.starts_with("TOPOMGR_")) {
                line += !value ? " unsets " + name
                               : fmt::format(" {}={}", name, report || name != "OMP_PLACES" ? *value : "...");
            }
        }
        return line;
    }

    int run(const Settings& settings) override {
        LaunchedRank process = LaunchedRank::from_environment();
        process.rank = rank >= 0 ? rank : process.rank;
        process.local_rank = local_rank >= 0 ? local_rank : process.local_rank;
        auto [setup, keeps_cpus] = plan_rank(settings, process, !variables_only);
        for (const std::string& name : kept) {
            setup.variables.erase(name);
        }
        const int number = process.rank.value_or(process.local_rank.value_or(0));
        if (report || number == 0) {
            print_note("topomgr: rank {}: {}", number,
                       describe_changes(setup, keeps_cpus, settings.environment()));
        }
        if (!variables_only) {
            bind_cpus(setup.cpus);
        }
        if (!variables_only && memory) {
            bind_memory(setup.numa_nodes, *memory);
        }
        set_variables(setup);
        become(program);
    }

    std::optional<MemoryPolicy> memory;
    bool variables_only = false;
    std::vector<std::string> kept;
    bool report = false;
    int rank = -1;
    int local_rank = -1;
    std::vector<std::string> program;
};

const bool has_bind = register_command<Bind>({
    .order = 90,
    .name = "bind",
    .summary = "Under any launcher, give a rank its cores, memory, GPUs and NIC, and run it",
    .details =
        "Start it in place of the program. Each rank takes the slot of its local rank, or the one that "
        "--mapping gives it, and sets the variables of OpenMP and of the GPU and network libraries. It stays "
        "within what the launcher and those variables allow.",
    .example = "srun topomgr bind --gpus-per-rank 1 -- ./app",
});
} // namespace
} // namespace topomgr::cli
