#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "platforms/node/probe/probe.hpp"
#include "tests/helpers/support.hpp"
#include "topomgr/device_inventory.hpp"
#include "topomgr/polling.hpp"
#include "topomgr/rank_setup.hpp"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

namespace topomgr {
namespace {
TEST(PciAddress, BdfidHoldsBusDeviceAndFunction) {
    EXPECT_EQ(PciAddress::from_bdfid(0, 0xC100).text(), "0000:c1:00.0");
    EXPECT_EQ(PciAddress::from_bdfid(3, 0x2000C10B).text(), "0003:c1:01.3");
}

TEST(PciAddress, EveryRuntimesSpellingIsTheSameAddress) {
    for (const char* text : {"0000:c1:00.0", "00000000:C1:00.0", "c1:00.0"}) {
        EXPECT_EQ(PciAddress::parse(text), (PciAddress{0, 0xc1, 0, 0}));
    }
    EXPECT_EQ(PciAddress::parse("10000:01:00.0")->text(), "10000:01:00.0");
    for (const char* text : {"", "c1", "0:100:00.0", "0:c1:20.0", "0:c1:00.8", "0:0:c1:00.0", "g1:00.0"}) {
        EXPECT_EQ(PciAddress::parse(text), std::nullopt) << text;
    }
}

TEST(Polling, TakesTheLastFreeCoreNextToTheDevice) {
    NodeLayout layout = *test::allocate("", "a", 1, "pack:2 [numa] core:2 pu:2").inside(0)->layout;
    Device& gpu = layout.devices.emplace_back();
    gpu.dies = {0};
    gpu.cpus = {0, 1, 2, 3};
    EXPECT_EQ(polling_cpu(layout, 0), 2);
    EXPECT_EQ(polling_cpu(layout, 0, std::vector{3}), 0);
    EXPECT_EQ(polling_cpu(layout, 0, std::vector{0, 2}), 6);
    EXPECT_THAT([&] { polling_cpu(layout, 0, std::vector{0, 2, 4, 6}); }, test::Refuses("is busy"));
}

TEST(Polling, FlagsAreOnTheNodeAskedFor) {
    const int wanted = local_node_layout(true)->numa_nodes.back();
    const FlagMemory memory(4, wanted);
    EXPECT_EQ(*static_cast<int*>(memory.data()), 0);
    EXPECT_THROW(FlagMemory(4, 1000), Error);
    int found = -1;
    if (syscall(SYS_get_mempolicy, &found, nullptr, 0, memory.data(), MPOL_F_NODE | MPOL_F_ADDR) != 0) {
        GTEST_SKIP() << "this system does not tell where a page is";
    }
    EXPECT_EQ(found, wanted);
}

TEST(Polling, IsAdvisedWhileItSavesATenth) {
    ProbeResult result;
    result.rows = {{0, 0, {9, 8e-6, 0}, {9, 3e-6, 0}}, {1, 5, {9, 7e-6, 0}, {9, 2e-6, 0}}};
    EXPECT_EQ(result.best_row().cpu, 5);
    // 43 + 2 = 0.9 x (43 + 7)
    EXPECT_NEAR(result.poll_up_to().value_or(0), 43e-6, 1e-12);
    result.watchdog = true;
    EXPECT_EQ(result.poll_up_to(), std::nullopt);
}

TEST(RankSetup, BindsTheCallingThreadOrLeavesItAlone) {
    std::thread([] {
        const std::vector<int> before = local_cpu_binding();
        EXPECT_THROW(bind_cpus({before.front(), 60000}), Error);
        EXPECT_EQ(local_cpu_binding(), before);
        JobOptions one_core;
        one_core.cores_per_rank = "1";
        const RankSetup setup = setup_of_process(one_core, {0, 0, 1});
        apply_setup(setup);
        EXPECT_EQ(local_cpu_binding(), setup.cpus);
        EXPECT_STREQ(std::getenv("OMP_NUM_THREADS"), "1");
    }).join();
}

TEST(RankSetup, MemoryFollowsTheCores) {
    JobOptions options;
    options.node_layout = "pack:2 [numa(indexes=0,8)] core:2 pu:1";
    EXPECT_THAT(setup_of_process(options, {6, 2, 4}).numa_nodes, testing::ElementsAre(8));
    std::thread([] {
        const int node = local_node_layout(true)->numa_nodes.front();
        int mode = -1;
        if (syscall(SYS_get_mempolicy, &mode, nullptr, 0, nullptr, 0) == 0) {
            bind_memory({node});
            syscall(SYS_get_mempolicy, &mode, nullptr, 0, nullptr, 0);
            EXPECT_EQ(mode, MPOL_BIND);
        }
        EXPECT_THROW(bind_memory({1000}), Error);
        EXPECT_THROW(bind_memory({node, 1000}), Error);
    }).join();
}
} // namespace
} // namespace topomgr
