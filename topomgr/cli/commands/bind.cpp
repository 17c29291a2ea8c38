#include "platforms/node/binding/affinity.hpp"
#include "topomgr/cli/child_process.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/job/rank_process.hpp"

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
        arguments.flag("--report", "Say on standard error what this rank gets", report);
        arguments.integer("--rank", "This process's rank (default: as the launcher says)", rank);
        arguments.integer("--local-rank", "Its rank on this node (default: as the launcher says)",
                          local_rank);
        arguments.program(program);
    }

    int run(const Settings& settings) override {
        LaunchedRank process = LaunchedRank::from_environment();
        process.rank = rank >= 0 ? rank : process.rank;
        process.local_rank = local_rank >= 0 ? local_rank : process.local_rank;
        RankSetup setup = setup_of_rank(settings, process);
        for (const std::string& name : kept) {
            setup.variables.erase(name);
        }
        if (!variables_only) {
            bind_cpus(setup.cpus);
        }
        if (!variables_only && memory) {
            bind_memory(setup.numa_nodes, *memory);
        }
        set_variables(setup);
        if (report) {
            std::string line =
                fmt::format("topomgr: rank {}:", process.rank.value_or(process.local_rank.value_or(0)));
            for (const auto& [name, value] : setup.variables) {
                line += value ? fmt::format(" {}={}", name, *value) : "";
            }
            print_note("{}", line);
        }
        become(program);
    }

    std::optional<MemoryPolicy> memory = MemoryPolicy::bind;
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
        "--mapping gives it, and sets the variables of OpenMP and of the GPU and network libraries.",
    .example = "srun topomgr bind --gpus-per-rank 1 -- ./app",
});
} // namespace
} // namespace topomgr::cli
