#include "topomgr/cli/command.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/cli/parameters.hpp"

namespace topomgr::cli {
namespace {
struct Model final : Command {
    void declare(Arguments& arguments) override { declare_json(arguments, json); }

    int run(const Settings& settings) override {
        const Job job(settings);
        const std::vector<Parameter> parameters = job.model().describe(job.network());
        json ? print_json(describe_parameters(parameters)) : print_parameters(parameters);
        return 0;
    }

    bool json = false;
};

const bool has_model = register_command<Model>({
    .order = 110,
    .name = "model",
    .summary = "List the time model's parameters and where each came from",
    .details = "--model changes them, for this and every other command.",
    .example = "topomgr model --machine gemini:11x6x8 --model overhead=1.2us",
});
} // namespace
} // namespace topomgr::cli
