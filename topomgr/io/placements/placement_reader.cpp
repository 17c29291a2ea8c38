#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/placements/placement_readers.hpp"
#include "topomgr/io/placements/placement_source.hpp"

#include <exception>

namespace topomgr {
namespace {
Mapping read_as(std::string_view format, const TextFile& file, const Allocation& allocation) {
    const auto read = format == "slots"      ? read_slots
                      : format == "hostfile" ? read_hostfile
                      : format == "cray"     ? read_cray
                      : format == "lammps"   ? read_lammps
                      : format == "bgq"      ? read_bgq
                                             : read_rankfile_slots;
    SlotList slots = read(file, allocation);
    const std::vector<std::int64_t> weightless(slots.size(), 0);
    return in_context(file.name(),
                      [&] { return Mapping(std::move(slots), allocation.slot_count(), weightless); });
}
} // namespace

Mapping read_placement(const std::filesystem::path& path, const Allocation& allocation) {
    return read_placement(read_placement_source(path), allocation);
}

Mapping read_placement(const PlacementSource& source, const Allocation& allocation) {
    std::exception_ptr as_likeliest;
    for (const std::string& format : source.formats) {
        try {
            return read_as(format, *source.file, allocation);
        } catch (const InputError&) {
            as_likeliest = as_likeliest ? as_likeliest : std::current_exception();
        }
    }
    std::rethrow_exception(as_likeliest);
}
} // namespace topomgr
