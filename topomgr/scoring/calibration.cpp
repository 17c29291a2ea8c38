#include "topomgr/scoring/calibration.hpp"

#include "topomgr/scoring/path.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/timing.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace topomgr {
namespace {
using Column = std::vector<double>;

/// A class of links must be this much slower than the fastest pair to count as a limit of its own.
constexpr double clearly_slower = 0.9;

/// Noise stays well below this factor, and a link that the machine's description lacks is well above it.
constexpr double misfit_factor = 4;

/// What a path's time depends on.
struct Makeup {
    Makeup(const Path& path, const TimeModel& model) {
        for (const Step& step : path.steps) {
            local = local && step.kind != "link" && step.kind != "injection";
            if (step.kind == "link") {
                const Link link{{}, {}, step.bandwidth / step.cables, step.latency, step.axis, step.medium};
                ++latencies["latency." + step.axis];
                in_force["latency." + step.axis] = model.latency(link);
                in_force[*bandwidths.insert("bandwidth." + step.axis + "." + step.medium).first] =
                    model.bandwidth(link);
            } else if (step.kind == "die") {
                ++latencies["die_latency"];
            }
        }
        latencies[local ? "local_overhead" : "overhead"] = 1;
    }

    bool local = true;
    /// How often each parameter counts.
    std::map<std::string, int> latencies;
    std::set<std::string> bandwidths;
    /// The values of the parameters that belong to links.
    std::map<std::string, double> in_force;
};

struct PairResult {
    int from;
    int to;
    /// The adapters that a node's injection is divided among.
    int adapters;
    Makeup makeup;
    /// The least time at each size.
    std::map<std::int64_t, double> seconds = {};

    /// 0 if the measurements show none.
    [[nodiscard]] double bandwidth() const {
        if (seconds.size() < 2) {
            return 0;
        }
        const auto& [large, slow] = *seconds.rbegin();
        const auto& [small, quick] = *std::next(seconds.rbegin());
        // Noise can flatten the slope, but the large message's own rate is then the better guess.
        const double own_rate = static_cast<double>(large) / slow;
        return slow > 1.2 * quick ? static_cast<double>(large - small) / (slow - quick) : own_rate;
    }
};

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Parameter measured(const std::string& name, double value, const char* source = "fitted to ping-pongs") {
    return {name, value, "measured", source};
}

TimeModel fit_bandwidths(const std::vector<PairResult>& pairs, TimeModel model) {
    std::map<std::pair<bool, std::set<std::string>>, std::vector<double>> rates_by_kind;
    std::map<std::string, double> before;
    const int adapters = pairs.front().adapters;
    for (const PairResult& pair : pairs) {
        if (pair.bandwidth() > 0) {
            rates_by_kind[{pair.makeup.local, pair.makeup.bandwidths}].push_back(pair.bandwidth());
            before.insert(pair.makeup.in_force.begin(), pair.makeup.in_force.end());
        }
    }
    std::map<std::string, double> best;
    for (const auto& [kind, rates] : rates_by_kind) {
        std::set<std::string> crossed = kind.second;
        crossed.insert(kind.first ? "local_bandwidth" : "injection_bandwidth");
        for (const std::string& name : crossed) {
            best[name] = std::max(best[name], median(rates));
        }
    }
    for (const auto& [name, rate] : best) {
        if (!before.contains(name) || rate < clearly_slower * best.at("injection_bandwidth")) {
            model = model.with(measured(name, name == "injection_bandwidth" ? rate * adapters : rate));
        } else if (rate > before[name]) {
            model = model.with(measured(name, rate, "at least this, since it never limited a ping-pong"));
        }
    }
    return model;
}

double dot(const Column& a, const Column& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void subtract(Column& from, double times, const Column& what) {
    std::ranges::transform(from, what, from.begin(), [&](double a, double b) { return a - times * b; });
}

/// Adds the column to an orthogonal basis, unless the basis spans it already.
bool extends(std::vector<Column>& basis, const Column& column) {
    Column rest = column;
    for (const Column& known : basis) {
        subtract(rest, dot(rest, known) / dot(known, known), known);
    }
    const bool independent = dot(rest, rest) > 1e-12 * dot(column, column);
    if (independent) {
        basis.push_back(std::move(rest));
    }
    return independent;
}

/// Least squares of the relative errors, with no parameter below 0, by coordinate descent.
TimeModel fit_latencies(const TopoManager& job, const std::vector<PairResult>& pairs,
                        const TimeModel& start) {
    Paths paths(job, start);
    TimeModel model = start;
    struct Unknown {
        Column column;
        double value;
    };
    // The overheads sort first, so they take what cannot be told apart from them.
    std::map<std::pair<bool, std::string>, Unknown> unknowns;
    Column residual;
    for (const PairResult& pair : pairs) {
        const auto& [bytes, seconds] = *pair.seconds.begin();
        for (const auto& [name, count] : pair.makeup.latencies) {
            const auto of_link = pair.makeup.in_force.find(name);
            const double value = of_link != pair.makeup.in_force.end() ? of_link->second : model.value(name);
            const auto entry = unknowns.try_emplace({!name.ends_with("overhead"), name},
                                                    Unknown{Column(pairs.size()), value});
            entry.first->second.column[residual.size()] = count / seconds;
        }
        residual.push_back(1 - paths.time(pair.from, pair.to, bytes, Memory::host).seconds / seconds);
    }
    std::vector<Column> basis;
    for (auto entry = unknowns.begin(); entry != unknowns.end();) {
        entry = extends(basis, entry->second.column) ? std::next(entry) : unknowns.erase(entry);
    }
    constexpr int sweeps = 20000;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (auto& [key, unknown] : unknowns) {
            const double change =
                std::max(-unknown.value, dot(residual, unknown.column) / dot(unknown.column, unknown.column));
            unknown.value += change;
            subtract(residual, change, unknown.column);
        }
    }
    for (const auto& [key, unknown] : unknowns) {
        model = model.with(measured(key.second, unknown.value));
    }
    return model;
}

/// Ranks near `from` in number, and a sample of the rest that does not fall in step with a regular machine.
std::set<int> partners_of(int from, int ranks) {
    constexpr int samples = 400;
    std::set<int> partners;
    for (std::int64_t gap = 1; gap < ranks; gap += 1 + gap / 16) {
        partners.insert(static_cast<int>((from + gap) % ranks));
    }
    for (std::int64_t sample = 1; sample <= samples; ++sample) {
        partners.insert(static_cast<int>(sample * 2654435761 % ranks));
    }
    partners.erase(from);
    return partners;
}
} // namespace

std::vector<PingPong> plan_ping_pongs(const TopoManager& job, int pairs, std::int64_t largest) {
    if (job.rank_count() < 2 || pairs < 1 || largest < 256) {
        fail("calibration needs at least 2 ranks, 1 pair and 256 bytes; got {}, {} and {}", job.rank_count(),
             pairs, largest);
    }
    constexpr int sources = 3;
    const TimeModel model(job.allocation().network());
    Paths paths(job, model);
    // Shortest first. Each source adds one pair to each kind of path that it has.
    std::map<std::tuple<int, std::map<std::string, int>, std::set<std::string>>, std::map<int, int>> kinds;
    for (int source = 0; source < sources; ++source) {
        const int from = static_cast<int>(std::int64_t{job.rank_count()} * source / sources);
        for (const int to : partners_of(from, job.rank_count())) {
            const Path path = paths.between(from, to, 0, Memory::host);
            const Makeup makeup(path, model);
            kinds[{path.hops, makeup.latencies, makeup.bandwidths}].emplace(from, to);
        }
    }
    std::vector<std::vector<std::pair<int, int>>> examples;
    for (const auto& kind : kinds) {
        examples.emplace_back(kind.second.begin(), kind.second.end());
    }
    // Cubes crowd the choice towards short paths, which show each class of links on its own.
    std::set<std::size_t> chosen;
    const std::size_t wanted = std::min<std::size_t>(pairs, examples.size());
    for (std::size_t pick = 0; pick < wanted; ++pick) {
        const double part = wanted > 1 ? static_cast<double>(pick) / static_cast<double>(wanted - 1) : 0;
        chosen.insert(pick + std::llround(std::pow(part, 3) * static_cast<double>(examples.size() - wanted)));
    }
    std::vector<PingPong> plan;
    for (int round = 0; round < sources; ++round) {
        for (const std::size_t kind : chosen) {
            if (round < std::ssize(examples[kind]) && pairs-- > 0) {
                for (const std::int64_t bytes : {std::int64_t{8}, largest / 16, largest / 4, largest}) {
                    plan.push_back({examples[kind][round].first, examples[kind][round].second, bytes});
                }
            }
        }
    }
    return plan;
}

Calibration fit_model(const TopoManager& job, std::span<const PingPong> measurements,
                      const TimeModel& start) {
    if (measurements.empty()) {
        fail("there are no measurements to fit");
    }
    std::map<std::pair<int, int>, std::size_t> index_of;
    std::vector<PairResult> pairs;
    const Network& network = job.allocation().network();
    Paths paths(job, start);
    for (const auto& [from, to, bytes, seconds] : measurements) {
        if (!(seconds > 0 && std::isfinite(seconds)) || bytes < 0) {
            fail("ranks {} and {}: {} bytes cannot take {} s", from, to, bytes, seconds);
        }
        const auto [entry, is_new] = index_of.try_emplace({from, to}, pairs.size());
        if (is_new) {
            const Path path = paths.between(from, to, 0, Memory::host);
            const int adapters = network.injection_links().empty()
                                     ? 1
                                     : network.adapter_count(job.allocation().nodes()[job.node_of(from)]);
            pairs.push_back({from, to, adapters, {path, start}});
        }
        double& least = pairs[entry->second].seconds.try_emplace(bytes, seconds).first->second;
        least = std::min(least, seconds);
    }
    Calibration result{fit_latencies(job, pairs, fit_bandwidths(pairs, start)), {}};
    Paths fitted(job, result.model);
    std::vector<double> errors;
    const std::int64_t largest = std::ranges::max(measurements, {}, &PingPong::bytes).bytes;
    double worst_factor = misfit_factor;
    for (const auto& [from, to, bytes, seconds] : measurements) {
        result.predicted.push_back(fitted.time(from, to, bytes, Memory::host).seconds);
        const double ratio = result.predicted.back() / seconds;
        if (bytes == largest && std::max(ratio, 1 / ratio) > worst_factor) {
            worst_factor = std::max(ratio, 1 / ratio);
            result.misfit = errors.size();
        }
        errors.push_back(std::abs(ratio - 1));
    }
    result.median_error = median(errors);
    result.worst_error = std::ranges::max(errors);
    return result;
}

TimeModel with_shared_rates(const Network& network, TimeModel model) {
    // An exchange that fills a slow link both ways may seem a little quicker than it is.
    constexpr double clearly_quicker = 1.3;
    for (int id = 0; id < network.link_count(); ++id) {
        const std::optional<Link> link = network.link(LinkId{id});
        if (link && link->medium.starts_with("uplink") &&
            (model.parameter_of("bandwidth", *link).origin != "measured" ||
             link->bandwidth > clearly_quicker * model.bandwidth(*link))) {
            model = model.with(measured(fmt::format("bandwidth.{}.{}", link->axis, link->medium),
                                        link->bandwidth, "what several pairs reached together"));
        }
    }
    return model;
}
} // namespace topomgr
