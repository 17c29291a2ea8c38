#pragma once
#include "platforms/networks/fabric/wiring.hpp"
#include "topomgr/io/text/text_file.hpp"

namespace topomgr {
/// The output of ibnetdiscover, in its usual, full or -p form. Hosts come in the natural order of their
/// names.
bool is_ibnetdiscover_line(std::string_view line);
Wiring read_ibnetdiscover(const TextFile& file);

/// Gives the switches their tables from a file or folder of ibroute, dump_fts or OpenSM output.
void read_forwarding_tables(const std::filesystem::path& path, Wiring& wiring);
} // namespace topomgr
