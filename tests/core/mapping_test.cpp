#include "topomgr/mapping.hpp"

#include "tests/support/support.hpp"

namespace topomgr::test {
TEST(Mapping, RefusesTwoTasksInOneSlotAndNamesThem) {
    EXPECT_THAT([] { return Mapping({0, 2, 0}, 4); }, Refuses("tasks 0 and 2 are both in slot 0"));
}
} // namespace topomgr::test
