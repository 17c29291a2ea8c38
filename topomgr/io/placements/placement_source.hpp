#pragma once
#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/text/table_options.hpp"
#include "topomgr/io/text/text_file.hpp"

namespace topomgr {
struct PlacementSource {
    std::shared_ptr<const TextFile> file;
    std::string format;
    TableOptions options;
};

/// From "FILE" or "FORMAT:FILE". The format is settled here, and no other is tried if the file is not valid.
PlacementSource read_placement_source(const std::filesystem::path& path, const TableOptions& options = {});

Mapping read_placement(const PlacementSource& source, const Allocation& allocation);
} // namespace topomgr
