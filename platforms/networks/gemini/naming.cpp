#include "platforms/networks/gemini/naming.hpp"

namespace topomgr {
namespace {
constexpr int cages_per_cabinet = 3;
constexpr int blades_per_cage = 8;
constexpr int nodes_per_blade = 4;

int mirror_if(bool mirrored, int position, int extent) {
    return mirrored ? extent - 1 - position : position;
}

/// A ring is cabled out through the even cabinets and back through the odd ones, so that no cable is long.
int fold(int cabinet, int cabinets) {
    return cabinet % 2 == 0 ? cabinet / 2 : cabinets - (cabinet + 1) / 2;
}

int unfold(int position, int cabinets) {
    return 2 * position < cabinets ? 2 * position : 2 * (cabinets - position) - 1;
}

/// X runs against the order of both nids and cabinets. This is its own inverse.
int backwards(int position, int extent) {
    return (extent - position) % extent;
}
} // namespace

GeminiNaming::GeminiNaming(Coordinates extents) : nx_(extents[0]), ny_(extents[1]), nz_(extents[2]) {
    if (nz_ == cages_per_cabinet * blades_per_cage && ny_ % 2 == 0) {
        cabling_ = Cabling::many_rows;
    } else if (ny_ == 2 * cages_per_cabinet && (nz_ == blades_per_cage || nz_ == 2 * blades_per_cage)) {
        cabling_ = Cabling::one_or_two_rows;
    } else if (ny_ == 2 && nz_ == blades_per_cage) {
        cabling_ = Cabling::cages;
    }
}

GeminiNaming::Coordinates GeminiNaming::coordinates_of(int nid) const {
    const int router = nid / 2;
    const int line = router / nz_;
    const int plane = line / ny_;
    return {backwards(plane, nx_), mirror_if(plane % 2 == 1, line % ny_, ny_),
            mirror_if(line % 2 == 1, router % nz_, nz_)};
}

int GeminiNaming::nid_at(Coordinates at, int port) const {
    const int plane = backwards(at[0], nx_);
    const int line = plane * ny_ + mirror_if(plane % 2 == 1, at[1], ny_);
    return 2 * (line * nz_ + mirror_if(line % 2 == 1, at[2], nz_)) + port;
}

std::optional<int> GeminiNaming::nid_of(const Cname& name) const {
    const int rows = cabling_ == Cabling::many_rows ? ny_ / 2 : nz_ / blades_per_cage;
    if (cabling_ == Cabling::unknown || name.column >= nx_ || name.row >= rows ||
        name.cage >= cages_per_cabinet || name.slot >= blades_per_cage || name.node >= nodes_per_blade) {
        return std::nullopt;
    }
    int x = backwards(fold(name.column, nx_), nx_);
    int blade_y = 0;
    // Z passes through whole cages, alternately forwards and backwards.
    int cage_z = 0;
    if (cabling_ == Cabling::many_rows) {
        blade_y = fold(name.row, rows);
        cage_z = mirror_if(blade_y % 2 == 1, name.cage, cages_per_cabinet);
    } else if (cabling_ == Cabling::one_or_two_rows) {
        blade_y = name.cage;
        cage_z = name.row;
    } else {
        x = cages_per_cabinet * name.column + name.cage;
    }
    const int z = blades_per_cage * cage_z + mirror_if(cage_z == 1, name.slot, blades_per_cage);
    return x < nx_ ? std::optional(nid_at({x, 2 * blade_y + name.node / 2, z}, name.node % 2)) : std::nullopt;
}

std::optional<Cname> GeminiNaming::cname_of(int nid) const {
    if (cabling_ == Cabling::unknown) {
        return std::nullopt;
    }
    const auto [x, y, z] = coordinates_of(nid);
    const int blade_y = y / 2;
    const int cage_z = z / blades_per_cage;
    Cname name;
    name.column = unfold(backwards(x, nx_), nx_);
    name.slot = mirror_if(cage_z == 1, z % blades_per_cage, blades_per_cage);
    name.node = 2 * (y % 2) + nid % 2;
    if (cabling_ == Cabling::many_rows) {
        name.row = unfold(blade_y, ny_ / 2);
        name.cage = mirror_if(blade_y % 2 == 1, cage_z, cages_per_cabinet);
    } else if (cabling_ == Cabling::one_or_two_rows) {
        name.row = cage_z;
        name.cage = blade_y;
    } else {
        name.column = x / cages_per_cabinet;
        name.cage = x % cages_per_cabinet;
    }
    return name;
}
} // namespace topomgr
