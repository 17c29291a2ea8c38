// topomgr-plan-task LAUNCHER_PID: writes what `topomgr bind` would give the Slurm task whose child this is.
//
// Descriptor 3, where no library that the job preloads would print, gets records that each end with a 0 byte:
// the CPUs as numbers between spaces, then "NAME=VALUE" to set a variable or "NAME" to unset it. On failure,
// standard error gets the cause.
#include "platforms/node/binding/affinity.hpp"
#include "topomgr/job/options.hpp"
#include "topomgr/job/rank_process.hpp"

#include <iostream>

int main(int argc, char** argv) try {
    using namespace topomgr;
    if (argc != 2) {
        throw Error("only topomgr's Slurm plug-in runs this");
    }
    const RankSetup setup =
        plan_rank(settings_from(), LaunchedRank::from_environment(), true, std::stoi(argv[1])).setup;
    // If this process may have the CPUs, so may the task.
    bind_cpus(setup.cpus);
    std::string plan;
    for (const int cpu : setup.cpus) {
        plan += std::to_string(cpu) + ' ';
    }
    plan += '\0';
    for (const auto& [name, value] : setup.variables) {
        plan += (value ? name + '=' + *value : name) + '\0';
    }
    if (write(3, plan.data(), plan.size()) != std::ssize(plan)) {
        throw Error("cannot hand the binding to the task");
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
