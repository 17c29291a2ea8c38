#pragma once
#include "platforms/discovery/machine.hpp"
#include "topomgr/cost.hpp"
#include "topomgr/job/options.hpp"
#include "topomgr/scoring/verdict.hpp"
#include "topomgr/start_up.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace topomgr {
class LayoutSource;

/// What no placement on a job's nodes can beat; 0 where nothing is known.
struct Bounds {
    std::int64_t hop_bytes = 0;
    double seconds = 0;
};

/// Two placements of the same traffic.
struct Comparison {
    Score before;
    Score after;
    Bounds bounds;
    /// Only where the times were asked for.
    std::optional<Verdict> verdict = {};
};

/// A description that has been read, once: the machine, the job's nodes, a placement and a time model. Every
/// front end stands on this. Immutable, cheap to copy and safe to share between threads.
class TOPOMGR_API Job {
public:
    enum class Depth {
        /// Hosts and slots. The options about the inside of nodes play no part.
        nodes,
        /// The same, unless a preset sketches their inside.
        nodes_or_sketch,
        insides,
        /// As with the option "allowed-only".
        allowed_insides
    };

    /// Picks the slots that the job is to have from those that were found.
    using SlotChoice = std::function<Allocation(const Allocation&, const MachineSources&)>;

    explicit Job(const Settings& settings, Depth depth = Depth::insides, const SlotChoice& choose = {});
    /// A job whose ranks are known already, because it is running or was stored.
    Job(const Settings& settings, Machine machine, TopoManager ranks);
    /// With only the CPUs that the job may use.
    static Job to_save(const Settings& settings);
    /// Collective: see start_up().
    static Job live(const Settings& settings, int rank, const AllGather& all_gather,
                    const std::string& host = {});

    /// With the options that were saved with the machine, where none overrides them.
    [[nodiscard]] const Settings& settings() const { return *settings_; }
    [[nodiscard]] const MachineSources& sources() const { return machine_->sources; }
    [[nodiscard]] const Allocation& allocation() const { return allocation_; }
    [[nodiscard]] const Network& network() const { return allocation_.network(); }
    /// Whether a placement was given or found. Otherwise ranks are in the launcher's order.
    [[nodiscard]] bool is_placed() const { return placement_.has_value(); }
    /// Whether a rankfile has put slots on other cores than the options would.
    [[nodiscard]] bool has_cores_of_its_own() const { return has_cores_of_its_own_; }
    /// Whether the nodes' layout is a preset's, which is good for times but not for binding.
    [[nodiscard]] bool has_sketched_nodes() const {
        return machine_->plan->is_preset && !settings().has("node-layout");
    }
    /// False where the job's nodes are on one switch only because nothing says how they are joined.
    [[nodiscard]] bool knows_network() const;
    /// What the answers rest on that is a guess, each with what would settle it.
    [[nodiscard]] std::vector<std::string> doubts() const;
    /// Its own, or else a rank in every slot.
    [[nodiscard]] Mapping placement() const;
    /// Its own, which must be of just these tasks, or else the launcher's order.
    [[nodiscard]] Mapping placement_of(const Pattern& traffic) const;
    // These two are built when they are first asked for.
    [[nodiscard]] const TopoManager& ranks() const;
    [[nodiscard]] const TimeModel& model() const;

    /// The network's routers, without those that stand in for unknown wiring.
    [[nodiscard]] int known_routers() const;
    /// One for each node.
    [[nodiscard]] std::vector<std::string> hosts() const;

    [[nodiscard]] Job placed(Mapping placement) const;
    /// With only these of its nodes, each with all its slots, and its ranks in the launcher's order.
    [[nodiscard]] Job on_nodes(const std::vector<int>& nodes) const;
    /// The same hosts and ranks, on a network that has been found since.
    [[nodiscard]] Job on_network(Wiring wiring) const;
    [[nodiscard]] Job with_model(TimeModel model) const;
    [[nodiscard]] Job with_host_names(std::vector<std::string> names) const;

    [[nodiscard]] Score evaluate(const Pattern& traffic, Detail detail) const;
    /// `known` is the score of any placement. The time is bounded only if that has one.
    [[nodiscard]] Bounds bounds(const Pattern& traffic, const Score& known) const;
    /// Its own placement is the one before.
    [[nodiscard]] Comparison compare(const Pattern& traffic, const Job& mapped, Detail detail) const;
    /// The job with a better placement. The options' time model and current placement are the job's.
    [[nodiscard]] Job map(const Pattern& traffic, MapOptions options) const;
    /// What an export in that format leaves out of this job, a sentence each.
    [[nodiscard]] std::vector<std::string> export_gaps(std::string_view format) const;
    /// See format_export().
    [[nodiscard]] std::string export_as(std::string_view format, const std::optional<Pattern>& traffic) const;
    /// The text of a machine file with the network, the job's slots and layouts, and any parameters that were
    /// set.
    [[nodiscard]] std::string save() const;

private:
    template <class Value>
    class Lazy;
    struct Reading;
    explicit Job(Reading reading);

    std::shared_ptr<const Settings> settings_;
    std::shared_ptr<const Machine> machine_;
    Allocation allocation_;
    std::optional<Mapping> placement_;
    std::shared_ptr<Lazy<TopoManager>> ranks_;
    std::shared_ptr<Lazy<TimeModel>> model_;
    /// Null where the layouts were not read for this job.
    std::shared_ptr<const LayoutSource> layouts_;
    bool has_own_model_ = false;
    bool has_cores_of_its_own_ = false;
};

/// The network's default parameters, changed by those saved with the machine, and then by the "model" option.
TimeModel time_model_of(const Settings& settings, const Network& network, const MachinePlan& plan);
} // namespace topomgr
