#include "topomgr/io/detail/text_file.hpp"
#include "topomgr/io/placement_file.hpp"

namespace topomgr {
Mapping read_placement(const std::filesystem::path& path, const Allocation& allocation) {
    const TextFile file(path);
    std::vector<std::int32_t> slots;
    for (LineReader lines(file); lines.next_row();) {
        if (lines.fields().size() != 1) {
            lines.fail("expected one slot number on each line, found {} fields", lines.fields().size());
        }
        const std::int64_t slot =
            lines.whole_number(lines.fields()[0], "a slot", 0, allocation.slot_count() - 1);
        slots.push_back(static_cast<std::int32_t>(slot));
    }
    const std::vector<std::int64_t> weightless(slots.size(), 0);
    return in_context(file.name(),
                      [&] { return Mapping(std::move(slots), allocation.slot_count(), weightless); });
}
} // namespace topomgr
