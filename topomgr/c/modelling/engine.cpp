#include "topomgr/c/modelling/engine.hpp"

#include "topomgr/rank_setup.hpp"

namespace topomgr::c {
Job engine_of(const topomgr_job* job) {
    if (required(job).engine) {
        return *job->engine;
    }
    const Allocation& allocation = job->job.allocation();
    const Machine machine{std::make_shared<const MachinePlan>(), allocation.shared_network()};
    return Job(settings_from(job->options), machine, job->job)
        .with_model(make_time_model(job->options, allocation.network()));
}

topomgr_job handle_of(const Job& engine, const JobOptions& options) {
    return {engine.ranks(), options, std::make_shared<const Job>(engine)};
}

Settings all_settings(const topomgr_options* options) {
    Settings settings = settings_from(options_or_environment(options));
    if (options != nullptr) {
        for (const auto& [name, text] : options->others) {
            settings.set(name, text);
        }
    }
    return settings;
}
} // namespace topomgr::c

using namespace topomgr;
using namespace topomgr::c;

topomgr_status topomgr_job_describe(const topomgr_options* options, topomgr_job** job) {
    return create(job, [&] {
        const JobOptions given = options_or_environment(options);
        return handle_of(Job(settings_from(given)), given);
    });
}

topomgr_status topomgr_bind(const topomgr_options* options) {
    return guarded([&] { apply_setup(setup_of_process(options_or_environment(options))); });
}
