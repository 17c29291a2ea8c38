#include "topomgr/cli/child_process.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/error.hpp"

#include <cstdlib>
#include <filesystem>

namespace topomgr::cli {
namespace {
struct Calibrate final : Command {
    void declare(Arguments& arguments) override {
        arguments.text("-o,--output", "FILE", "Save the machine with its fitted parameters, for --machine",
                       output);
        arguments.integer("--pairs", "The most pairs of ranks to time (default: 32)", pairs, 1, 10000);
        arguments.integer("--bytes", "The largest message (default: 1048576)", bytes, 256, 1 << 30);
        declare_json(arguments, json);
    }

    int run(const Settings& settings) override {
        for (const Option& option : settings.options()) {
            if (option.describes_job()) {
                setenv(option.variable().c_str(), settings[option.name].c_str(), 1);
            }
        }
        const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe").parent_path() /
                                              TOPOMGR_HELPERS_FROM_BIN / "topomgr-calibrate";
        if (!std::filesystem::exists(program)) {
            throw Error(fmt::format("this needs {}, which is built only where MPI is found",
                                    program.lexically_normal().string()));
        }
        become({program, std::to_string(pairs), std::to_string(bytes), json ? "json" : "text", output});
    }

    std::string output;
    int pairs = 32;
    int bytes = 1 << 20;
    bool json = false;
};

const bool has_calibrate = register_command<Calibrate>({
    .order = 120,
    .name = "calibrate",
    .summary = "Under mpirun, measure the network and fit the time model",
    .details = "Where no network is known, it finds which hosts are near each other. It times pairs of ranks "
               "at each "
               "distance, then a few exchanges and collectives, and prints the fitted parameters.",
    .example = "mpirun topomgr calibrate -o machine.json",
});
} // namespace
} // namespace topomgr::cli
