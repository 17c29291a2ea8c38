#include "topomgr/cli/command.hpp"
#include "topomgr/cli/parameters.hpp"

#include <nlohmann/json.hpp>

namespace topomgr::cli {
namespace {
struct Model final : Command {
    int run(const Context& context) override {
        const Allocation allocation = make_allocation(context.job);
        const Network& network = allocation.network();
        const std::vector<Parameter> parameters = make_time_model(context.job, network).describe(network);
        context.json ? print_json(describe(parameters)) : print_parameters(parameters);
        return 0;
    }
};

const bool registered =
    register_command<Model>(70, "model", "List the time model's parameters and where each came from");
} // namespace
} // namespace topomgr::cli
