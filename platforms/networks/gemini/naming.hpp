#pragma once
#include "platforms/networks/gemini/cname.hpp"

#include <array>
#include <optional>

namespace topomgr {
/// Where a Gemini machine's nids and cnames are in its torus. The nid rule holds on Titan and Hopper, and the
/// cname rule on Titan; the cname rules for smaller cabling classes are assumed.
class GeminiNaming {
public:
    using Coordinates = std::array<int, 3>;

    enum class Cabling {
        /// No cabinet arrangement is known to give this shape, so its nodes have no cnames.
        unknown,
        /// Up to three cabinets: cages x 2 x 8.
        cages,
        /// Cabinets x 6 x 8, or cabinets per row x 6 x 16 in two rows.
        one_or_two_rows,
        /// Cabinets per row x (2 x rows) x 24.
        many_rows
    };

    explicit GeminiNaming(Coordinates extents);

    [[nodiscard]] int node_count() const { return 2 * nx_ * ny_ * nz_; }
    [[nodiscard]] Cabling cabling() const { return cabling_; }

    [[nodiscard]] Coordinates coordinates_of(int nid) const;
    [[nodiscard]] int nid_at(Coordinates at, int port) const;
    /// Empty if the machine has no such place.
    [[nodiscard]] std::optional<int> nid_of(const Cname& name) const;
    [[nodiscard]] std::optional<Cname> cname_of(int nid) const;

private:
    int nx_;
    int ny_;
    int nz_;
    Cabling cabling_ = Cabling::unknown;
};
} // namespace topomgr
