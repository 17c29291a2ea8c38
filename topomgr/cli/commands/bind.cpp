#include "topomgr/cli/command.hpp"
#include "topomgr/rank_setup.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace topomgr::cli {
namespace {
struct Bind final : Command {
    void declare(Arguments& arguments) override {
        arguments.choice("--memory", {"bind", "preferred", "interleave", "none"},
                         "How memory is tied to the NUMA nodes of the rank's cores", memory);
        arguments.flag("--variables-only", "Bind neither CPUs nor memory", variables_only);
        arguments.list("--keep", "NAME", "Leave this variable as it is", kept);
        arguments.flag("--report", "Say on standard error what this rank gets", report);
        arguments.integer("--rank", "This process's rank (default: as the launcher says)", rank);
        arguments.integer("--local-rank", "Its rank on this node (likewise)", local_rank);
        arguments.program(program);
    }

    int run(const Context& context) override {
        LaunchedRank process = LaunchedRank::from_environment();
        process.rank = rank >= 0 ? std::optional<int>(rank) : process.rank;
        process.local_rank = local_rank >= 0 ? std::optional<int>(local_rank) : process.local_rank;
        RankSetup setup = setup_of_process(context.job, process);
        for (const std::string& name : kept) {
            setup.variables.erase(name);
        }
        if (!variables_only) {
            bind_cpus(setup.cpus);
        }
        if (!variables_only && memory != "none") {
            bind_memory(setup.numa_nodes, memory == "bind"        ? MemoryPolicy::bind
                                          : memory == "preferred" ? MemoryPolicy::preferred
                                                                  : MemoryPolicy::interleave);
        }
        set_variables(setup);
        if (report) {
            std::string line =
                fmt::format("topomgr: rank {}:", process.rank.value_or(process.local_rank.value_or(0)));
            for (const auto& [name, value] : setup.variables) {
                line += value ? fmt::format(" {}={}", name, *value) : "";
            }
            fmt::print(stderr, "{}\n", line);
        }
        std::vector<char*> words;
        for (std::string& word : program) {
            words.push_back(word.data());
        }
        words.push_back(nullptr);
        execvp(words.front(), words.data());
        throw std::system_error(errno, std::generic_category(),
                                fmt::format("cannot run '{}'", program.front()));
    }

    std::string memory = "bind";
    bool variables_only = false;
    std::vector<std::string> kept;
    bool report = false;
    std::int64_t rank = -1;
    std::int64_t local_rank = -1;
    std::vector<std::string> program;
};

const bool registered = register_command<Bind>(
    72, "bind", "Under any launcher, give a rank its cores, memory, GPUs and NIC, and run it");
} // namespace
} // namespace topomgr::cli
