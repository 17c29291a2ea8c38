#include "topomgr/start_up.hpp"

#include "platforms/discovery/machine.hpp"
#include "platforms/discovery/site_network.hpp"
#include "platforms/networks/fat_tree/fat_tree.hpp"
#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "platforms/node/layout/layout_source.hpp"
#include "topomgr/job/engine.hpp"
#include "topomgr/job/job_image.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace topomgr {
namespace {
using Digest = std::size_t;
using Texts = std::vector<std::string>;

/// Raised with any error that reads "rank 2 on 'host': cause".
struct Blame : InputError {
    using InputError::InputError;
};

struct RankReport {
    int rank = 0;
    std::string host;
    /// The value of each option that describes the job.
    Texts options;
    std::vector<int> cpus;

    template <class Image>
    void transfer(Image& image) {
        image(rank, host, options, cpus);
    }
};

/// Ranks at equal steps. Launchers give a node one such run, or a few.
struct RankRun {
    int first = 0;
    int count = 1;
    int step = 0;
};

void add_rank(std::vector<RankRun>& runs, int rank) {
    if (!runs.empty() && runs.back().count == 1) {
        runs.back().step = rank - runs.back().first;
    }
    if (!runs.empty() && rank - runs.back().first == std::int64_t{runs.back().count} * runs.back().step) {
        ++runs.back().count;
    } else {
        runs.push_back({rank});
    }
}

/// A node names its layout and bindings by digest, so that those of alike nodes travel once.
struct NodeReport {
    std::string host;
    std::string address;
    std::vector<RankRun> ranks;
    /// With a 0 between them, which no option holds.
    std::string machine_options;
    Digest layout = 0;
    Digest bindings = 0;

    template <class Image>
    void transfer(Image& image) {
        image(host, address, ranks, machine_options, layout, bindings);
    }
};

/// What is kept of a NodeReport.
struct NodeSummary {
    int first_rank = 0;
    int rank_count = 0;
    Digest layout = 0;
    Digest bindings = 0;
};

/// What a node's first rank tells the others of the network.
struct NetworkNews {
    /// See describe_live_network().
    std::string description;
    /// False for a spec that has its own nodes, which spares the others a list of the job's.
    bool needs_hosts = true;

    template <class Image>
    void transfer(Image& image) {
        image(description, needs_hosts);
    }
};

Settings without_listed_nodes(const Settings& settings) {
    return settings.with("hosts", "").with("ppn", "").with("mapping", "");
}

/// It refuses nothing, as a rank that left here would keep the others waiting.
Settings live_settings(JobOptions options) {
    options.set("hosts", "");
    return settings_from(options);
}

/// The texts of the options in the groups up to `last`, which come first in the table.
Texts values_of(const Settings& settings, OptionGroup last) {
    Texts values;
    for (const Option& option : settings.options()) {
        if (option.group <= last) {
            values.push_back(settings[option.name]);
        }
    }
    return values;
}

void require_same(const Texts& values, int rank, std::string_view host, const Texts& reference,
                  int reference_rank) {
    for (std::size_t index = 0; index < reference.size(); ++index) {
        if (values.at(index) != reference[index]) {
            throw Blame(fmt::format("rank {} on {}: {} is {} there, but {} on rank {}; pass it to every rank",
                                    rank, quoted(host), option_table()[index].variable(),
                                    quoted(values[index]), quoted(reference[index]), reference_rank));
        }
    }
}

/// They would make every node with a GPU unlike every other.
NodeLayout without_serial_numbers(NodeLayout layout) {
    for (Device& device : layout.devices) {
        device.uuid.clear();
    }
    return layout;
}

BoundNode discover_inside(const std::vector<RankReport>& ranks, const Settings& options) {
    if (options.has("node-layout") && lower_case(options["node-layout"]) != "local") {
        const Allocation node(make_single_switch({&ranks.front().host, 1}),
                              std::vector(ranks.size(), NodeId{0}));
        LayoutSource source{LayoutRequest(options)};
        return *with_node_layouts(node, options, source).inside(0);
    }
    BoundNode inside{local_node_layout(true, LayoutRequest(options)), {}};
    std::set<int> granted;
    for (const Core& core : inside.layout->cores) {
        granted.insert(core.cpus.begin(), core.cpus.end());
    }
    // Where each rank has a control group of its own, the first rank's does not describe the node.
    if (std::any_of(ranks.begin(), ranks.end(), [&](const RankReport& report) {
            return std::none_of(report.cpus.begin(), report.cpus.end(),
                                [&](int cpu) { return granted.count(cpu); });
        })) {
        inside.layout = local_node_layout(false, LayoutRequest(options));
    }
    for (const RankReport& report : ranks) {
        try {
            inside.bindings.push_back(binding_of_cpus(*inside.layout, report.cpus));
        } catch (const InputError& error) {
            throw Blame(fmt::format("rank {} on {}: {}", report.rank, quoted(report.host), error.what()));
        }
    }
    return inside;
}

/// One rank's part. After a failure it computes nothing more, but still joins every exchange and passes the
/// failure on, so that no rank waits for another.
class StartUp {
public:
    StartUp(int rank, const Settings& options, const std::string& host)
        : rank_(rank), host_(host.empty() ? this_host_name() : host),
          options_(without_listed_nodes(options)) {}

    template <class Step>
    void attempt(const Step& step) {
        try {
            if (failure_.empty()) {
                step();
            }
        } catch (const Blame& error) {
            failure_ = error.what();
        } catch (const std::exception& error) {
            failure_ = fmt::format("rank {} on {}: {}", rank_, quoted(host_), error.what());
        }
    }

    /// What `make` returns, or the failure so far.
    template <class Make>
    std::string message(const Make& make) {
        std::string body;
        attempt([&] { body = make(); });
        return failure_.empty() ? body + good : failure_ + bad;
    }

    /// The message without its mark; a failure in it replaces this rank's own, so that all end with the same.
    std::string_view open(std::string_view text) {
        const bool is_good = text.ends_with(good);
        if (!is_good) {
            failure_ = text.ends_with(bad)
                           ? text.substr(0, text.size() - 1)
                           : "the ranks differ in their version of topomgr, or the all-gather is faulty";
        }
        return text.substr(0, is_good ? text.size() - 1 : 0);
    }

    template <class Make>
    Texts exchange(const AllGather& all_gather, const Make& make) {
        Texts texts = all_gather(message(make));
        for (auto text = texts.rbegin(); text != texts.rend(); ++text) {
            text->resize(open(*text).size());
        }
        return texts;
    }

    void agree(const AllGather& all_gather) {
        exchange(all_gather, [] { return std::string(); });
    }

    void throw_any_failure() const {
        if (!failure_.empty()) {
            throw InputError(failure_);
        }
    }

    /// Learns which ranks share this node: all those that answer if `is_one_node`, else those of the same
    /// host.
    void meet_node(const AllGather& all_gather, bool is_one_node) {
        const Texts texts = exchange(all_gather, [&] {
            return to_image(
                RankReport{rank_, host_, values_of(options_, OptionGroup::job), local_cpu_binding()});
        });
        attempt([&] {
            for (std::size_t index = 0; index < texts.size(); ++index) {
                auto report = from_image<RankReport>(texts[index]);
                if (!is_one_node && report.rank != int(index)) {
                    fail("the all-gather put rank {} in position {}", report.rank, index);
                }
                if (is_one_node || report.host == host_) {
                    neighbours_.push_back(std::move(report));
                }
            }
            if (neighbours_.empty()) {
                fail("the all-gather left out this rank");
            }
        });
    }

    /// The ranks that call this all get the job. Any that is not the lowest of its node only listens.
    std::optional<Job> survey(const AllGather& all_gather) {
        const bool leads = !neighbours_.empty() && neighbours_.front().rank == rank_;
        const Texts reports = exchange(all_gather, [&] { return leads ? to_image(describe_node()) : ""; });
        attempt([&] { read_nodes(reports); });
        const Texts news = exchange(all_gather, [&] { return leads ? to_image(first_of_their_kind()) : ""; });
        const Texts network = exchange(all_gather, [&] {
            return rank_ == 0 ? describe_live_network(options_, hosts_, addresses_) : "";
        });
        std::optional<Job> job;
        attempt([&] {
            network_.description = network.at(0);
            job = assemble(news);
        });
        return job;
    }

    [[nodiscard]] const NetworkNews& network() const { return network_; }
    [[nodiscard]] const Settings& options() const { return options_; }

private:
    /// The last byte of a message. They change with the layout of messages.
    static constexpr char good = 1;
    static constexpr char bad = 2;

    NodeReport describe_node() {
        NodeReport node{host_,
                        local_network_address(options_.environment()),
                        {},
                        fmt::format("{}", fmt::join(values_of(options_, OptionGroup::machine),
                                                    std::string_view("\0", 1)))};
        for (const RankReport& report : neighbours_) {
            require_same(report.options, report.rank, report.host, neighbours_.front().options, rank_);
            add_rank(node.ranks, report.rank);
        }
        const BoundNode inside = discover_inside(neighbours_, options_);
        own_texts_ = {serialize(without_serial_numbers(*inside.layout)), bindings_to_image(inside.bindings)};
        node.layout = std::hash<std::string>{}(own_texts_[0]);
        node.bindings = std::hash<std::string>{}(own_texts_[1]);
        return node;
    }

    void read_nodes(const Texts& reports) {
        nodes_.reserve(reports.size());
        runs_.reserve(reports.size());
        hosts_.reserve(reports.size());
        addresses_.reserve(reports.size());
        NodeReport node;
        std::string first_options;
        for (const std::string& text : reports) {
            if (text.empty()) {
                continue;
            }
            ImageReader{text}(node);
            if (nodes_.empty()) {
                first_options = node.machine_options;
            } else if (node.machine_options != first_options) {
                const auto values = [](const std::string& joined) {
                    const std::vector<std::string_view> parts = split(joined, '\0');
                    return Texts(parts.begin(), parts.end());
                };
                require_same(values(node.machine_options), node.ranks.at(0).first, node.host,
                             values(first_options), 0);
            }
            nodes_.push_back({node.ranks.at(0).first, 0, node.layout, node.bindings});
            for (const RankRun& run : node.ranks) {
                nodes_.back().rank_count += run.count;
                rank_count_ += run.count;
                runs_.emplace_back(run, static_cast<int>(nodes_.size()) - 1);
            }
            hosts_.push_back(node.host);
            addresses_.push_back(node.address);
        }
    }

    [[nodiscard]] Texts first_of_their_kind() const {
        Texts texts;
        for (const std::string& text : own_texts_) {
            const Digest digest = std::hash<std::string>{}(text);
            const auto first = std::find_if(nodes_.begin(), nodes_.end(), [&](const NodeSummary& node) {
                return node.layout == digest || node.bindings == digest;
            });
            if (first != nodes_.end() && first->first_rank == rank_) {
                texts.push_back(text);
            }
        }
        return texts;
    }

    [[nodiscard]] std::vector<NodeId> node_of_ranks(const Network& network) const {
        std::vector<NodeId> ids(nodes_.size());
        for (std::size_t index = 0; index < nodes_.size(); ++index) {
            try {
                ids[index] = network.node(hosts_[index]);
            } catch (const InputError& error) {
                throw Blame(fmt::format("rank {} on {}: {}", nodes_[index].first_rank, quoted(hosts_[index]),
                                        error.what()));
            }
        }
        std::vector<NodeId> node_of(within_limit(rank_count_, limits::ranks, "ranks"), NodeId{-1});
        for (const auto& [run, report] : runs_) {
            for (std::int64_t nth = 0; nth < run.count; ++nth) {
                const std::int64_t rank = run.first + nth * run.step;
                if (rank < 0 || rank >= rank_count_ || node_of[rank] != NodeId{-1}) {
                    fail("{} claims rank {}, but each of 0..{} must come once", quoted(hosts_[report]), rank,
                         rank_count_ - 1);
                }
                node_of[rank] = ids[report];
            }
        }
        return node_of;
    }

    [[nodiscard]] Job assemble(const Texts& news) {
        std::map<Digest, std::string> text_of;
        for (const std::string& batch : news) {
            for (const std::string& text : batch.empty() ? Texts{} : from_image<Texts>(batch)) {
                text_of[std::hash<std::string>{}(text)] = text;
            }
        }
        Machine machine = make_live_machine(options_, hosts_, network_.description);
        const auto* const listing = std::get_if<NodeListing>(&machine.plan->network);
        network_.needs_hosts = listing == nullptr || !listing->nodes.empty();
        const Allocation allocation(machine.network, node_of_ranks(*machine.network));
        std::map<Digest, std::shared_ptr<const NodeLayout>> layouts;
        std::map<std::pair<Digest, Digest>, std::shared_ptr<const BoundNode>> alike;
        std::vector<std::shared_ptr<const BoundNode>> insides(allocation.node_count());
        Texts names(allocation.node_count());
        for (std::size_t report = 0; report < nodes_.size(); ++report) {
            const NodeSummary& node = nodes_[report];
            auto& layout = layouts[node.layout];
            if (!layout) {
                layout = std::make_shared<const NodeLayout>(deserialize_node_layout(text_of.at(node.layout)));
            }
            auto& inside = alike[{node.layout, node.bindings}];
            if (!inside) {
                inside = std::make_shared<const BoundNode>(
                    BoundNode{layout, bindings_from_image(text_of.at(node.bindings))});
            }
            // Several containers on one host report apart, and none of them knows the whole node.
            const int index = allocation.node_of(node.first_rank);
            insides[index] = allocation.slots_on(index) == node.rank_count ? inside : nullptr;
            names[index] = hosts_[report];
        }
        return {options_, std::move(machine),
                TopoManager(allocation.with_host_names(std::move(names)).with_insides(std::move(insides)))};
    }

    int rank_;
    std::string host_;
    Settings options_;
    std::string failure_;
    std::vector<RankReport> neighbours_;
    /// This node's layout and bindings.
    Texts own_texts_;
    std::vector<NodeSummary> nodes_;
    /// Each with its position in nodes_.
    std::vector<std::pair<RankRun, int>> runs_;
    std::int64_t rank_count_ = 0;
    Texts hosts_;
    Texts addresses_;
    NetworkNews network_;
};
} // namespace

Job Job::live(const Settings& settings, int rank, const AllGather& all_gather, const std::string& host) {
    StartUp steps(rank, settings, host);
    steps.meet_node(all_gather, false);
    std::optional<Job> job = steps.survey(all_gather);
    steps.agree(all_gather);
    steps.throw_any_failure();
    return std::move(*job);
}

TopoManager start_up(int rank, const AllGather& all_gather, const JobOptions& options,
                     const std::string& host) {
    return Job::live(live_settings(options), rank, all_gather, host).ranks();
}

SharedJob start_up_shared(const NodeRuntime& runtime, const JobOptions& options, const std::string& host) {
    StartUp steps(runtime.rank, live_settings(options), host);
    // Asked apart from the reports, which a failed rank does not send.
    const bool leads = runtime.on_node(std::to_string(runtime.rank)).at(0) == std::to_string(runtime.rank);
    steps.meet_node(runtime.on_node, true);

    std::shared_ptr<const Network> network;
    const auto survey = [&] {
        const std::optional<Job> job = steps.survey(runtime.among_leaders);
        return steps.message([&] {
            network = job->allocation().shared_network();
            const std::string news = to_image(steps.network());
            return JobImage::write(job->ranks()) + news + to_image(news.size());
        });
    };
    const std::string_view bytes = steps.open(runtime.share(leads ? survey() : ""));

    std::shared_ptr<JobImage> image;
    std::optional<TopoManager> job;
    steps.attempt([&] {
        const std::size_t text_end = bytes.size() - sizeof(std::size_t);
        const std::size_t text_start = text_end - from_image<std::size_t>(bytes.substr(text_end));
        image = std::make_shared<JobImage>(bytes.substr(0, text_start), runtime.memory_owner);
        if (!network) {
            const auto news = from_image<NetworkNews>(bytes.substr(text_start, text_end - text_start));
            const Texts hosts = news.needs_hosts ? image->hosts() : Texts();
            network = make_live_machine(steps.options(), hosts, news.description).network;
            image->require_same_network(*network, hosts);
        }
        job = image->job(network);
    });
    steps.agree(runtime.on_node);
    if (leads) {
        steps.agree(runtime.among_leaders);
    }
    steps.agree(runtime.on_node);
    steps.throw_any_failure();
    return {std::move(*job), [image] { image->detach(); }};
}

std::vector<std::string> caveats(const TopoManager& job) {
    const Allocation& allocation = job.allocation();
    std::vector<std::string> sentences = allocation.network().assumptions();
    int unbound = 0;
    int first = 0;
    for (int rank = 0; rank < job.rank_count(); ++rank) {
        const Location at = job.locate(rank);
        const BoundNode* inside = allocation.inside(at.node);
        if (inside != nullptr && !inside->is_bound(at.place) && unbound++ == 0) {
            first = rank;
        }
    }
    if (unbound > 0) {
        sentences.push_back(fmt::format(
            "rank {} is not bound ({} of {} ranks are not), so its place inside its node is not known", first,
            unbound, job.rank_count()));
    }
    return sentences;
}
} // namespace topomgr
