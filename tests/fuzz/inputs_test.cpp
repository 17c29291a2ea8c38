// The fuzzer's seeds and findings. A parser reads those named good-*, and refuses the others.
#include "tests/fuzz/parser.hpp"
#include "topomgr/error.hpp"

#include <gtest/gtest.h>

#include <fstream>

namespace topomgr::fuzz {
namespace {
TEST(KeptInputs, AreReadOrRefusedAsTheirNamesSay) {
    const std::filesystem::path inputs = TOPOMGR_SOURCE_DIR "/tests/fuzz/inputs";
    ASSERT_EQ(std::distance(std::filesystem::directory_iterator(inputs), {}), std::ssize(parsers()));
    for (const auto& [name, parser] : parsers()) {
        for (const std::filesystem::path& path : std::filesystem::directory_iterator(inputs / name)) {
            SCOPED_TRACE(path);
            std::ifstream file(path, std::ios::binary);
            const Input input{{std::istreambuf_iterator<char>(file), {}}, path};
            if (path.filename().string().starts_with("good-")) {
                EXPECT_NO_THROW(parser(input));
            } else {
                EXPECT_THROW(parser(input), InputError);
            }
        }
    }
}
} // namespace
} // namespace topomgr::fuzz
