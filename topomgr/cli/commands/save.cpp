#include "topomgr/cli/command.hpp"
#include "topomgr/cli/destination.hpp"

namespace topomgr::cli {
namespace {
struct Save final : Command {
    void declare(Arguments& arguments) override { output.declare(arguments); }

    int run(const Settings& settings) override {
        output.write(Job::to_save(settings).save());
        return 0;
    }

    Destination output;
};

const bool has_save = register_command<Save>({
    .order = 140,
    .name = "save",
    .summary = "Write the machine and the job's nodes to one file, for --machine",
    .details = "The file stands alone, so a job can be studied later or elsewhere.",
    .example = "topomgr save --machine fattree:16x8 --hosts '[8-39]' -o job.json",
});
} // namespace
} // namespace topomgr::cli
