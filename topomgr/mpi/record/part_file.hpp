#pragma once
#include "topomgr/io/recordings/recording_format.hpp"

#include <filesystem>
#include <string>

namespace topomgr::record {
/// Where a rank leaves its part of the recording. Ranks append to shared files and never talk to each other,
/// so none waits for one that has died or has no recorder.
class PartFile {
public:
    /// Makes the folder.
    PartFile(const std::filesystem::path& folder, int rank, int ranks);

    /// Appends all that has been recorded, or says why not. A signal handler may call it.
    void write(recording_format::Ending ending) const noexcept;

private:
    std::string path_;
    std::string heading_;
    std::string rank_;
};
} // namespace topomgr::record
