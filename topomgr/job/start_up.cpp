#include "topomgr/start_up.hpp"

#include "platforms/discovery/machine.hpp"
#include "platforms/discovery/site_network.hpp"
#include "platforms/networks/fat_tree/fat_tree.hpp"
#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "platforms/node/layout/layout_source.hpp"
#include "topomgr/job/engine.hpp"
#include "topomgr/job/job_image.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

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

/// A node names its layout and bindings by digest, so that those of alike nodes travel once.
struct NodeReport {
    std::string host;
    std::string address;
    std::vector<int> ranks;
    Texts machine_options;
    Digest layout = 0;
    Digest bindings = 0;

    template <class Image>
    void transfer(Image& image) {
        image(host, address, ranks, machine_options, layout, bindings);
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
            network_text_ = network.at(0);
            job = assemble(news);
        });
        return job;
    }

    [[nodiscard]] const std::string& network_text() const { return network_text_; }
    [[nodiscard]] const Settings& options() const { return options_; }

private:
    /// The last byte of a message. They change with the layout of messages.
    static constexpr char good = 1;
    static constexpr char bad = 2;

    NodeReport describe_node() {
        NodeReport node{host_,
                        local_network_address(options_.environment()),
                        {},
                        values_of(options_, OptionGroup::machine)};
        for (const RankReport& report : neighbours_) {
            require_same(report.options, report.rank, report.host, neighbours_.front().options, rank_);
            node.ranks.push_back(report.rank);
        }
        const BoundNode inside = discover_inside(neighbours_, options_);
        own_texts_ = {serialize(without_serial_numbers(*inside.layout)), bindings_to_image(inside.bindings)};
        node.layout = std::hash<std::string>{}(own_texts_[0]);
        node.bindings = std::hash<std::string>{}(own_texts_[1]);
        return node;
    }

    void read_nodes(const Texts& reports) {
        for (const std::string& text : reports) {
            if (!text.empty()) {
                const NodeReport& node = nodes_.emplace_back(from_image<NodeReport>(text));
                require_same(node.machine_options, node.ranks.at(0), node.host,
                             nodes_.front().machine_options, 0);
                hosts_.push_back(node.host);
                addresses_.push_back(node.address);
            }
        }
    }

    [[nodiscard]] Texts first_of_their_kind() const {
        Texts texts;
        for (const std::string& text : own_texts_) {
            const Digest digest = std::hash<std::string>{}(text);
            const auto first = std::find_if(nodes_.begin(), nodes_.end(), [&](const NodeReport& node) {
                return node.layout == digest || node.bindings == digest;
            });
            if (first != nodes_.end() && first->ranks.front() == rank_) {
                texts.push_back(text);
            }
        }
        return texts;
    }

    [[nodiscard]] std::vector<NodeId> node_of_ranks(const Network& network) const {
        std::size_t count = 0;
        for (const NodeReport& node : nodes_) {
            count += node.ranks.size();
        }
        std::vector<NodeId> node_of(count);
        for (const NodeReport& node : nodes_) {
            try {
                const NodeId id = network.node(node.host);
                for (const int rank : node.ranks) {
                    node_of.at(rank) = id;
                }
            } catch (const InputError& error) {
                throw Blame(
                    fmt::format("rank {} on {}: {}", node.ranks.front(), quoted(node.host), error.what()));
            }
        }
        return node_of;
    }

    [[nodiscard]] Job assemble(const Texts& news) const {
        std::map<Digest, std::string> text_of;
        for (const std::string& batch : news) {
            for (const std::string& text : batch.empty() ? Texts{} : from_image<Texts>(batch)) {
                text_of[std::hash<std::string>{}(text)] = text;
            }
        }
        Machine machine = make_live_machine(options_, hosts_, network_text_);
        const Allocation allocation(machine.network, node_of_ranks(*machine.network));
        std::map<Digest, std::shared_ptr<const NodeLayout>> layouts;
        std::map<std::pair<Digest, Digest>, std::shared_ptr<const BoundNode>> alike;
        std::vector<std::shared_ptr<const BoundNode>> insides(allocation.node_count());
        Texts names(allocation.node_count());
        for (const NodeReport& node : nodes_) {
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
            const int index = allocation.node_of(node.ranks.front());
            insides[index] = allocation.slots_on(index) == std::ssize(node.ranks) ? inside : nullptr;
            names[index] = node.host;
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
    std::vector<NodeReport> nodes_;
    Texts hosts_;
    Texts addresses_;
    std::string network_text_;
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
            return JobImage::write(job->ranks()) + steps.network_text() +
                   to_image(steps.network_text().size());
        });
    };
    const std::string_view bytes = steps.open(runtime.share(leads ? survey() : ""));

    std::shared_ptr<JobImage> image;
    std::optional<TopoManager> job;
    steps.attempt([&] {
        const std::size_t text_end = bytes.size() - sizeof(std::size_t);
        const std::size_t text_start = text_end - from_image<std::size_t>(bytes.substr(text_end));
        image = std::make_shared<JobImage>(bytes.substr(0, text_start));
        job = image->job(network ? network
                                 : make_live_machine(steps.options(), image->hosts(),
                                                     bytes.substr(text_start, text_end - text_start))
                                       .network);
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
