// topomgr-calibrate PAIRS BYTES json|text OUTPUT, with the job's options in the environment.
#include "platforms/descriptions/measured/measured_network.hpp"
#include "topomgr/cli/calibrate/ping_pong.hpp"
#include "topomgr/cli/destination.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/cli/parameters.hpp"
#include "topomgr/error.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/job/engine.hpp"
#include "topomgr/mpi/detail/communicator.hpp"
#include "topomgr/support/names.hpp"

#include <array>
#include <fmt/ranges.h>
#include <map>
#include <mpi.h>

namespace topomgr::calibrate {
namespace {
bool is_open_mpi() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
    int length = 0;
    MPI_Get_library_version(version.data(), &length);
    return std::string_view(version.data()).starts_with("Open MPI");
}

std::vector<std::string> not_measured(const TopoManager& job, const TimeModel& model) {
    std::vector<std::string> names;
    for (const Parameter& parameter : model.describe(job.allocation().network())) {
        if (parameter.origin != "measured") {
            names.push_back(parameter.name);
        }
    }
    return names;
}

void print_json(const TopoManager& job, const std::vector<PingPong>& measurements, const Calibration& fit) {
    cli::Json rows = cli::Json::array();
    for (const auto& [from, to, bytes, seconds] : measurements) {
        rows.push_back({{"from", from},
                        {"to", to},
                        {"hops", job.hops(from, to)},
                        {"bytes", bytes},
                        {"seconds", seconds},
                        {"predicted", fit.predicted[rows.size()]}});
    }
    cli::print_json({{"parameters", cli::describe_parameters(fit.model.describe(job.allocation().network()))},
                     {"not_measured", not_measured(job, fit.model)},
                     {"median_error", fit.median_error},
                     {"worst_error", fit.worst_error},
                     {"measurements", rows}});
}

void print_text(const TopoManager& job, const std::vector<PingPong>& measurements, const Calibration& fit) {
    cli::print_parameters(fit.model.describe(job.allocation().network()));
    cli::print_line("");
    cli::print_line("over {} ping-pongs the fit is off by {:.1f}% at the median and {:.1f}% at worst",
                    measurements.size(), 100 * fit.median_error, 100 * fit.worst_error);
    cli::print_line("not measured: {}", fmt::join(not_measured(job, fit.model), ", "));
}

/// The running job, unless the user lists the nodes, as they must if the machine knows them by other names.
Job find_job(int rank, int ranks, const Settings& settings) {
    if (!settings.has("hosts") && !settings.has("allocation")) {
        return Job::live(settings, rank,
                         [](const std::string& own) { return mpi::all_gather(MPI_COMM_WORLD, own); });
    }
    Job job(settings);
    if (job.ranks().rank_count() != ranks) {
        throw InputError(fmt::format("the options describe {} ranks, but {} are running",
                                     job.ranks().rank_count(), ranks));
    }
    return job;
}

/// Which hosts share each switch.
void print_groups(const Wiring& wiring) {
    std::map<int, std::vector<std::string>> hosts_at;
    for (const Wiring::Host& host : wiring.hosts) {
        hosts_at[host.adapters.front().at_switch].push_back(host.name);
    }
    for (auto& [at, hosts] : hosts_at) {
        std::ranges::sort(hosts, in_natural_order);
        cli::print_note("topomgr: measured to be near each other: {}", fold_hostlist(hosts));
    }
}

/// Collective: on rank 0, the network that the job was measured to have, if it was not known.
std::optional<Wiring> find_network(const Job& job, int rank, std::int64_t bytes) {
    if (job.knows_network() || job.allocation().node_count() < 3) {
        return std::nullopt;
    }
    const std::vector<float> rates = play_tournament(job.ranks(), bytes);
    return rank == 0 ? infer_wiring(job.hosts(), rates) : std::nullopt;
}

/// Ping-pongs that do not fit are timed once more, in case other work disturbed them.
Calibration fit_or_refuse(const Job& job, std::vector<PingPong>& measurements) {
    Calibration fit = fit_model(job.ranks(), measurements, job.model());
    const std::vector<PingPong> repeated = measure(fit.misfit ? measurements : std::vector<PingPong>());
    for (std::size_t index = 0; index < repeated.size(); ++index) {
        measurements[index].seconds = std::min(measurements[index].seconds, repeated[index].seconds);
    }
    fit = fit.misfit ? fit_model(job.ranks(), measurements, job.model()) : fit;
    if (fit.misfit) {
        const auto [from, to, bytes, seconds] = measurements[*fit.misfit];
        const auto host_of = [&](int rank) { return job.allocation().host(job.ranks().node_of(rank)); };
        throw Error(fmt::format(
            "the model does not fit, so nothing is saved: {} bytes from {} to {} take {}, and the "
            "best fit gives {}. {}",
            bytes, host_of(from), host_of(to), with_unit(seconds, "s"),
            with_unit(fit.predicted[*fit.misfit], "s"),
            job.settings().has("machine")
                ? "The network is not as --machine says; leave that out to have it measured"
                : "Is other work using the network, or a host faulty?"));
    }
    return fit;
}

void run(int rank, int ranks, const std::vector<std::string>& words) {
    if (words.size() != 4) {
        throw InputError("start this program as: mpirun topomgr calibrate");
    }
    const std::int64_t bytes = std::stoll(words[1]);
    const Job described = find_job(rank, ranks, settings_from());
    cli::Destination output;
    if (rank == 0 && !words[3].empty()) {
        output.choose(words[3]);
    }
    const std::optional<Wiring> wiring = find_network(described, rank, bytes / 4);
    if (rank != 0) {
        measure(std::vector<PingPong>());
        measure(std::vector<PingPong>());
        measure(std::vector<Trial>());
        return;
    }
    const Job found = wiring ? described.on_network(*wiring) : described;
    const TopoManager& job = found.ranks();
    std::vector<PingPong> measurements = measure(plan_ping_pongs(job, std::stoi(words[0]), bytes));
    Calibration fit = fit_or_refuse(found, measurements);
    if (wiring) {
        print_groups(*wiring);
        fit.model = with_shared_rates(found.network(), fit.model);
    }
    fit.model = fit.model.with({"openmpi", is_open_mpi() ? 1.0 : 0.0, "measured", "the library's own name"});
    fit.model = fit_trials(job, measure(plan_trials(job, fit.model, bytes)), fit.model);
    if (!words[3].empty()) {
        output.write(found.with_model(fit.model).save());
    }
    // With "-o -", standard output holds the file and nothing else.
    if (words[3].empty() || output.is_file()) {
        (words[2] == "json" ? print_json : print_text)(job, measurements, fit);
    }
    cli::finish_output();
}
} // namespace
} // namespace topomgr::calibrate

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    try {
        topomgr::calibrate::run(rank, ranks, {argv + 1, argv + argc});
    } catch (const std::exception& error) {
        topomgr::cli::print_error(error);
        // The other ranks may be waiting for this one.
        if (ranks > 1) {
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
        MPI_Finalize();
        return 1;
    }
    MPI_Finalize();
    return 0;
}
