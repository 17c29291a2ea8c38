#include "topomgr/cli/command.hpp"
#include "topomgr/cli/destination.hpp"
#include "topomgr/io/models/model_file.hpp"

namespace topomgr::cli {
namespace {
/// Spells out the hosts, where it is --mapping that supplies them.
JobOptions with_placements_hosts(JobOptions job) {
    if (job.mapping.empty()) {
        return job;
    }
    MachineSources sources;
    const Allocation allocation = make_allocation(job, sources);
    for (int slot = 0; sources.hosts == job.mapping && slot < allocation.slot_count(); ++slot) {
        job.hosts += allocation.host(allocation.node_of(slot)) + " ";
    }
    return job;
}

struct Save final : Command {
    void declare(Arguments& arguments) override { output.declare(arguments); }

    int run(const JobOptions& job) override {
        const std::string text = format_machine(with_placements_hosts(job));
        output.write(job.model.empty()
                         ? text
                         : format_model(make_time_model(job, allocate_nodes(job).network()), text));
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
