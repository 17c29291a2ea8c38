#include "tests/helpers/support.hpp"
#include "topomgr/support/cpu_sets.hpp"

#include <hwloc.h>

namespace topomgr::test {
namespace {
using testing::ElementsAre;

/// Empty if hwloc refuses the list.
std::vector<int> as_hwloc_reads(const char* list) {
    const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> set(hwloc_bitmap_alloc(),
                                                                            &hwloc_bitmap_free);
    std::vector<int> numbers;
    if (hwloc_bitmap_list_sscanf(set.get(), list) == 0) {
        for (int cpu = -1; (cpu = hwloc_bitmap_next(set.get(), cpu)) >= 0;) {
            numbers.push_back(cpu);
        }
    }
    return numbers;
}

TEST(CpuList, KeepsWhatHwlocsParserLoses) {
    EXPECT_THAT(parse_cpu_list("9,0-1"), ElementsAre(9, 0, 1));
    EXPECT_THAT(parse_cpu_list("0-8/4"), ElementsAre(0, 4, 8));
    EXPECT_THAT(parse_cpu_list("010"), ElementsAre(10));
    for (const char* list : {"9,0-1", "0-8/4", "010"}) {
        EXPECT_NE(as_hwloc_reads(list), parse_cpu_list(list)) << "hwloc can now read " << list;
    }
}
} // namespace
} // namespace topomgr::test
