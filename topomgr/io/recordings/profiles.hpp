#pragma once
#include "topomgr/io/text/text_file.hpp"
#include "topomgr/pattern.hpp"

#include <filesystem>
#include <string>
#include <vector>

/// Readers of what a tool saw a running program send.
namespace topomgr {
struct Profile {
    Pattern traffic;
    /// What it lacks, a sentence each.
    std::vector<std::string> gaps = {};
};

/// Those of topomgr's recorder.
Profile read_recording(const std::vector<TextFile>& files);
/// What NCCL prints with NCCL_DEBUG=INFO and NCCL_DEBUG_SUBSYS=INIT,COLL, among any other output.
Profile read_nccl_logs(const std::vector<TextFile>& files);
/// `anchor` is the file that ends in .otf2.
Profile read_otf2_trace(const std::filesystem::path& anchor);
} // namespace topomgr
