#include "topomgr/cli/command.hpp"
#include "topomgr/error.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace topomgr::cli {
namespace {
struct Calibrate final : Command {
    void declare(Arguments& arguments) override {
        arguments.text("-o,--output", "FILE", "Save the machine with its fitted parameters, for --machine",
                       output);
        arguments.integer("--pairs", "The most pairs of ranks to time (default: 32)", pairs, 1, 10000);
        arguments.integer("--bytes", "The largest message (default: 1048576)", bytes, 256, 1 << 30);
    }

    int run(const Context& context) override {
        for (const auto& option : job_option_table()) {
            const std::string name = variable_name(option.name);
            const std::string& value = context.job.*option.field;
            value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
        }
        const std::string program =
            std::filesystem::read_symlink("/proc/self/exe").replace_filename("topomgr-calibrate");
        execl(program.c_str(), program.c_str(), std::to_string(pairs).c_str(), std::to_string(bytes).c_str(),
              context.json ? "json" : "text", output.c_str(), nullptr);
        throw Error(fmt::format("cannot start {}, which is built only where MPI is found: {}", program,
                                std::strerror(errno)));
    }

    std::string output;
    std::int64_t pairs = 32;
    std::int64_t bytes = 1 << 20;
};

const bool registered =
    register_command<Calibrate>(72, "calibrate", "Under mpirun, fit the time model to ping-pongs");
} // namespace
} // namespace topomgr::cli
