#include "topomgr/cli/command.hpp"
#include "topomgr/io/output_file.hpp"

#include <fmt/core.h>

namespace topomgr::cli {
namespace {
struct Save final : Command {
    void declare(Arguments& arguments) override {
        arguments.text("-o,--output", "FILE", "Where to write it (default: standard output)", output);
    }

    int run(const Context& context) override {
        const std::string text = format_machine(context.job);
        output.empty() ? fmt::print("{}", text) : write_file_atomically(output, text);
        return 0;
    }

    std::string output;
};

const bool registered =
    register_command<Save>(80, "save", "Write the machine and the job's nodes to one file, for --machine");
} // namespace
} // namespace topomgr::cli
