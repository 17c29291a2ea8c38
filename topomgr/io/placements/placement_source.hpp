#pragma once
#include "topomgr/io/placement_file.hpp"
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

Mapping read_placement(const PlacementSource& source, const Allocation& allocation);
} // namespace topomgr
