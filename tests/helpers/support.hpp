#pragma once
#include "topomgr/error.hpp"
#include "topomgr/job.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace topomgr::test {
/// Matches a callable that throws an InputError whose message holds `text`.
inline auto Refuses(const std::string& text) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

inline Allocation allocate(const std::string& machine, const std::string& hosts = "", int ppn = 0,
                           const std::string& node_layout = "") {
    JobOptions options;
    options.machine = machine;
    options.hosts = hosts;
    options.ppn = ppn > 0 ? std::to_string(ppn) : "";
    options.node_layout = node_layout;
    return make_allocation(options);
}

/// A folder that lasts as long as this object.
class ScratchFolder {
public:
    ScratchFolder() {
        std::string pattern = testing::TempDir() + "topomgr-XXXXXX";
        path_ = mkdtemp(pattern.data());
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() { std::filesystem::remove_all(path_); }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// Returns the file's path.
    std::filesystem::path write(const std::string& name, const std::string& content) const {
        std::ofstream(path_ / name, std::ios::binary) << content;
        return path_ / name;
    }

private:
    std::filesystem::path path_;
};

/// Other people's data, which is not in the repository: TOPOMGR_TEST_DATA, or else ../shared.
inline std::filesystem::path test_data() {
    const char* folder = std::getenv("TOPOMGR_TEST_DATA");
    return folder != nullptr ? folder : TOPOMGR_SOURCE_DIR "/../shared";
}
} // namespace topomgr::test

#define SKIP_WITHOUT_TEST_DATA()                                                                             \
    if (!std::filesystem::exists(topomgr::test::test_data() / "corpus")) {                                   \
        GTEST_SKIP() << "no corpus under " << topomgr::test::test_data();                                    \
    }
