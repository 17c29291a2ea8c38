#include "tests/helpers/support.hpp"
#include "topomgr/support/names.hpp"

#include <algorithm>

namespace topomgr::test {
namespace {
TEST(Names, SortByTheirNumbers) {
    std::vector<std::string> names{"n10", "m100", "n9", "r2n1", "r10n1", "nid0010", "nid0009", "nid0100"};
    std::ranges::sort(names, in_natural_order);
    EXPECT_THAT(names,
                testing::ElementsAre("m100", "n9", "n10", "nid0009", "nid0010", "nid0100", "r2n1", "r10n1"));
}

TEST(Names, MustBeUtf8) {
    EXPECT_NO_THROW(require_plain_name("Z\xc3\xbcrich \xf0\x9f\x96\xa5"));
    // Latin-1, a cut, an overlong form, a surrogate, and a value above U+10FFFF.
    for (const char* name : {"Z\xfcrich", "a\xc3", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
        EXPECT_THAT([&] { require_plain_name(name); }, Refuses("UTF-8"));
    }
}
} // namespace
} // namespace topomgr::test
