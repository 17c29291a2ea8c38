#include "tests/helpers/network_checks.hpp"
#include "tests/helpers/network_of.hpp"

#include <fmt/format.h>
#include <rapidcheck/gtest.h>

namespace topomgr::test {
namespace {
int any_of(int low, int high) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

/// "AxBxC"
std::string any_list(int count, int low, int high, const char* separator = "x") {
    std::string list;
    for (int item = 0; item < count; ++item) {
        list += (item > 0 ? separator : "") + std::to_string(any_of(low, high));
    }
    return list;
}

void check(const std::string& spec, bool metric_counts_hops = true) {
    const auto result =
        is_sound(network_of(spec), {.metric_counts_hops = metric_counts_hops, .sample_size = 16});
    if (!result) {
        RC_FAIL(spec + ": " + result.message());
    }
}

const char* any_tie() {
    return std::array{"up", "down", "simgrid"}[any_of(0, 2)];
}
} // namespace

RC_GTEST_PROP(AnyTorus, IsSound, ()) {
    const int axes = any_of(1, 6);
    const std::string extents = any_list(axes, 1, axes > 3 ? 3 : 7);
    check(fmt::format("torus:{},wrap={},tie={}", extents, any_list(axes, 0, 1), any_tie()));
}

RC_GTEST_PROP(AnyGemini, IsSound, ()) {
    const std::array shapes{"2x8", "6x8", "6x16", "2x24", "4x24", "6x24", "3x5", "1x1"};
    const int x = any_of(1, 5);
    check(fmt::format("gemini:{}x{},tie={}", x, shapes[any_of(0, shapes.size() - 1)], any_tie()));
}

RC_GTEST_PROP(AnyFatTree, IsSound, ()) {
    const int levels = any_of(1, 3);
    const std::string children = any_list(levels, 1, 4);
    const std::string parents = any_list(levels, 1, 3);
    check(fmt::format("fattree:{},parents={},cables={}", children, parents, any_list(levels, 1, 2)));
}

RC_GTEST_PROP(AnyWeightedTree, IsSound, ()) {
    const int levels = any_of(1, 4);
    const std::string children = any_list(levels, 1, 4);
    check(fmt::format("tree:{}@{}", children, any_list(levels, 1, 100, ",")), false);
}

TEST(RealShapes, AreSound) {
    for (const char* spec :
         {"gemini:11x6x8", "gemini:25x16x24,service=nid[0-1,94-95]", "mesh:4x4x4x4x2",
          "torus:4x3x4x2x3x2,wrap=1x0x1x0x1x0", "fattree:16x8x4", "fattree:2;4,4;1,2;1,2",
          "fattree:4x3x3,routing=adaptive", "fattree:4x3x1,parents=3x4x2,routing=adaptive,nodes=29",
          "fattree:4x1,parents=2x4,racks=3"}) {
        EXPECT_TRUE(is_sound(network_of(spec), {.sample_size = 24})) << spec;
    }
}

TEST(SharedSuite, NoticesAMetricThatIsNotHops) {
    EXPECT_THAT(is_sound(network_of("tree:2x2@1,10")).message(), testing::HasSubstr("the metric gives"));
}
} // namespace topomgr::test
