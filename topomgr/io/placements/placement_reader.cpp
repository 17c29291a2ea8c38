#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/placements/placement_readers.hpp"
#include "topomgr/io/placements/placement_source.hpp"

namespace topomgr {
Mapping read_placement(const std::filesystem::path& path, const Allocation& allocation) {
    return read_placement(read_placement_source(path), allocation);
}

Mapping read_placement(const PlacementSource& source, const Allocation& allocation) {
    const std::string& format = source.format;
    const auto read = format == "slots"      ? read_slots
                      : format == "hostfile" ? read_hostfile
                      : format == "nodes"    ? read_node_order
                      : format == "cray"     ? read_cray
                      : format == "lammps"   ? read_lammps
                      : format == "bgq"      ? read_bgq
                                             : read_rankfile_slots;
    SlotList slots = read(source, allocation);
    const std::vector<std::int64_t> weightless(slots.size(), 0);
    return in_context(source.file->name(),
                      [&] { return Mapping(std::move(slots), allocation.slot_count(), weightless); });
}
} // namespace topomgr
