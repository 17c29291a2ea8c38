#pragma once
#include "topomgr/io/text/text_file.hpp"

namespace topomgr {
/// A placement's text, and the formats that it could be in.
struct PlacementSource {
    std::shared_ptr<const TextFile> file;
    /// The likeliest first; never empty.
    std::vector<std::string> formats;
};

/// From "FILE" or "FORMAT:FILE".
PlacementSource read_placement_source(const std::filesystem::path& path);
/// The same, but a pipe's text is kept until read_placement_source() takes it. A job looks at its placement
/// for hosts and for cores before it can read the slots.
PlacementSource peek_placement_source(const std::filesystem::path& path);
} // namespace topomgr
