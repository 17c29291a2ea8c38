// Start-up without MPI. Threads stand in for the ranks.
#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "tests/helpers/support.hpp"
#include "topomgr/start_up.hpp"

#include <atomic>
#include <condition_variable>
#include <dlfcn.h>
#include <map>
#include <thread>

namespace {
std::atomic<int> hwloc_loads = 0;
}

extern "C" int hwloc_topology_load(void* topology) {
    ++hwloc_loads;
    return reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "hwloc_topology_load"))(topology);
}

namespace topomgr {
namespace {
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Texts = std::vector<std::string>;

class Meeting {
public:
    AllGather join() {
        texts_.emplace_back();
        return [this, seat = texts_.size() - 1](const std::string& own) {
            std::unique_lock lock(mutex_);
            texts_[seat] = own;
            const std::size_t round = calls_++ / texts_.size();
            if (calls_ % texts_.size() == 0) {
                result_ = texts_;
                complete_.notify_all();
            }
            complete_.wait(lock, [&] { return calls_ / texts_.size() > round; });
            return result_;
        };
    }

private:
    std::mutex mutex_;
    std::condition_variable complete_;
    Texts texts_, result_;
    std::size_t calls_ = 0;
};

struct Outcome {
    std::vector<std::optional<TopoManager>> jobs;
    Texts errors;
};

/// The parameter says whether nodes share memory.
class StartUp : public testing::TestWithParam<bool> {
protected:
    Outcome launch(const Texts& hosts, const std::function<void(int, JobOptions&)>& configure) {
        Meeting everyone, leaders;
        std::map<std::string, Meeting> nodes;
        std::map<std::string, std::string> memories;
        std::vector<AllGather> all_gathers;
        std::vector<NodeRuntime> runtimes;
        for (const std::string& host : hosts) {
            const bool leads = !nodes.contains(host);
            const AllGather on_node = nodes[host].join();
            const auto share = [=, &memory = memories[host]](std::string_view bytes) -> std::string_view {
                if (leads) {
                    memory = bytes;
                }
                on_node("");
                return memory;
            };
            all_gathers.push_back(everyone.join());
            runtimes.push_back({int(runtimes.size()), on_node, leads ? leaders.join() : nullptr, share});
        }
        Outcome outcome{std::vector<std::optional<TopoManager>>(hosts.size()), Texts(hosts.size())};
        const auto run = [&](int rank) {
            JobOptions options;
            configure(rank, options);
            try {
                if (GetParam()) {
                    const SharedJob shared = start_up_shared(runtimes[rank], options, hosts[rank]);
                    shared.detach();
                    outcome.jobs[rank] = shared.job;
                } else {
                    outcome.jobs[rank] = start_up(rank, all_gathers[rank], options, hosts[rank]);
                }
            } catch (const InputError& error) {
                outcome.errors[rank] = error.what();
            }
        };
        std::vector<std::jthread> threads;
        for (int rank = 0; rank < std::ssize(hosts); ++rank) {
            threads.emplace_back(run, rank);
        }
        threads.clear();
        for (auto& [host, memory] : memories) {
            std::fill(memory.begin(), memory.end(), '\xff');
        }
        return outcome;
    }
};
INSTANTIATE_TEST_SUITE_P(Runtime, StartUp, testing::Bool());

TEST_P(StartUp, EveryRankGetsTheJobWithItsOwnHostNames) {
    const Outcome outcome = launch({"5", "1.site", "5", "5", "1.site"}, [](int, JobOptions& options) {
        options.machine = "gemini:4x2x8";
        options.hosts = "ignored";
    });
    EXPECT_THAT(outcome.errors, Each(HasSubstr("rank 1 on '1.site': this gemini machine has no node")));

    const Outcome good = launch({"nid00005", "nid00001.site", "nid00005", "nid00005", "nid00001.site"},
                                [](int, JobOptions& options) { options.machine = "gemini:4x2x8"; });
    ASSERT_THAT(good.errors, Each(""));
    for (const auto& job : good.jobs) {
        EXPECT_EQ(job->allocation().host(1), "nid00001.site");
        EXPECT_THAT(job->allocation().nodes(), ElementsAre(NodeId{5}, NodeId{1}));
        EXPECT_THAT(job->ranks_on(0), ElementsAre(0, 2, 3));
        EXPECT_EQ(job->hops(3, 4), job->allocation().network().hops(NodeId{5}, NodeId{1}));
        EXPECT_EQ(job->allocation().inside(1)->bindings[1].cpus, local_cpu_binding());
    }
}

TEST_P(StartUp, RanksMayBeDealtInAnyOrder) {
    const Outcome outcome = launch({"a", "b", "a", "b", "a", "a", "b", "a", "b", "b"},
                                   [](int, JobOptions& options) { options.machine = "switch:"; });
    ASSERT_THAT(outcome.errors, Each(""));
    EXPECT_THAT(outcome.jobs[9]->ranks_on(0), ElementsAre(0, 2, 4, 5, 7));
    EXPECT_THAT(outcome.jobs[9]->ranks_on(1), ElementsAre(1, 3, 6, 8, 9));
}

TEST_P(StartUp, HwlocRunsOncePerNode) {
    hwloc_loads = 0;
    local_node_layout(true);
    const int loads_per_discovery = hwloc_loads.exchange(0);
    ASSERT_GT(loads_per_discovery, 0);
    Texts hosts(128, "a");
    hosts.push_back("b");
    EXPECT_THAT(launch(hosts, [](int, JobOptions& options) { options.machine = "switch:"; }).errors,
                Each(""));
    EXPECT_EQ(hwloc_loads, 2 * loads_per_discovery);
}

TEST_P(StartUp, AlikeNodesShareALayoutAndOthersKeepTheirOwn) {
    const Outcome outcome = launch({"a", "b", "c", "d", "d"}, [](int rank, JobOptions& options) {
        options.machine = "switch:";
        options.node_layout = rank == 1 ? "pack:2 core:3 pu:1" : "xk7";
    });
    ASSERT_THAT(outcome.errors, Each(""));
    const Allocation& nodes = outcome.jobs[4]->allocation();
    EXPECT_EQ(nodes.inside(0), nodes.inside(2));
    EXPECT_EQ(nodes.inside(0)->layout, nodes.inside(3)->layout);
    EXPECT_EQ(nodes.inside(1)->layout->cores.size(), 6);
    EXPECT_THAT(caveats(*outcome.jobs[4]), ElementsAre(HasSubstr("share one switch")));
}

TEST_P(StartUp, BindingsKeepTheirThreads) {
    const Outcome outcome = launch({"a", "b"}, [](int, JobOptions& options) {
        options.machine = "switch:";
        options.node_layout = "core:4 pu:2";
        options.threads_per_rank = "3";
    });
    ASSERT_THAT(outcome.errors, Each(""));
    EXPECT_EQ(outcome.jobs[0]->allocation().inside(1)->bindings[0].threads, 3);
}

TEST_P(StartUp, ADiscoveredNodeFollowsTheNicOptions) {
    const Outcome outcome = launch({"a"}, [](int, JobOptions& options) {
        options.machine = "switch:";
        options.nic_die = "999";
    });
    EXPECT_THAT(outcome.errors, Each(HasSubstr("--nic-die")));
}

TEST_P(StartUp, OneRanksFailureIsEveryRanksError) {
    const auto errors_when = [&](int faulty, std::string JobOptions::*field) {
        const Texts errors = launch({"a", "a", "b", "b"}, [&](int rank, JobOptions& options) {
                                 options.machine = "switch:";
                                 if (rank == faulty || (faulty == 2 && rank == 3)) {
                                     options.*field = "/missing";
                                 }
                             }).errors;
        EXPECT_THAT(errors, Each(errors[0]));
        return errors[0];
    };
    EXPECT_THAT(errors_when(2, &JobOptions::node_layout),
                AllOf(HasSubstr("rank 2 on 'b'"), HasSubstr("/missing")));
    EXPECT_THAT(errors_when(2, &JobOptions::machine),
                HasSubstr("rank 2 on 'b': TOPOMGR_MACHINE is '/missing'"));
    EXPECT_THAT(errors_when(1, &JobOptions::machine),
                HasSubstr("rank 1 on 'a': TOPOMGR_MACHINE is '/missing'"));
}

TEST(StartUpCallback, AFaultyAllGatherIsAnError) {
    const AllGather drops_bytes = [](const std::string& own) { return Texts{own.substr(0, own.size() / 2)}; };
    const AllGather gives_nothing = [](const std::string&) { return Texts{}; };
    EXPECT_THAT([&] { start_up(0, drops_bytes, {}); }, test::Refuses("all-gather"));
    EXPECT_THAT([&] { start_up(0, gives_nothing, {}); }, test::Refuses("all-gather"));
}
} // namespace
} // namespace topomgr
