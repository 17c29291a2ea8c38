#pragma once
#include "topomgr/support/grouping.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/topo_manager.hpp"

#include <array>
#include <cstdint>

namespace topomgr::charm {
/// Room for any network's coordinates, and t.
using Point = std::array<int, limits::axes + 1>;

/// The PEs that a process can name.
struct Pes {
    /// A rank for each PE, in the launcher's order. Its nodes are Converse's physical nodes.
    TopoManager job;
    /// In each process.
    int threads = 1;
    /// Each process's number among those of all partitions; empty if that is its own.
    std::vector<int> global_processes = {};
};

/// A job in Charm++'s numbering: at least three axes, and a t that counts the earlier PEs at a coordinate. On
/// a grid the axes are the machine's. Elsewhere they are the job's own.
class Machine {
public:
    Machine(Pes pes, bool is_explicit);

    [[nodiscard]] const TopoManager& job() const { return pes_.job; }
    [[nodiscard]] int threads() const { return pes_.threads; }
    [[nodiscard]] int process_count() const { return (job().rank_count() + threads() - 1) / threads(); }
    [[nodiscard]] int global_process(int process) const {
        return pes_.global_processes.empty() ? process : pes_.global_processes[process];
    }
    [[nodiscard]] bool is_explicit() const { return is_explicit_; }
    [[nodiscard]] bool is_one_switch() const { return is_one_switch_; }
    [[nodiscard]] bool is_grid() const { return is_grid_; }
    [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
    [[nodiscard]] int axis_count() const { return static_cast<int>(axes_.size()); }
    /// With the axes beyond the third folded into z.
    [[nodiscard]] const std::array<int, 3>& xyz_extents() const { return xyz_extents_; }
    [[nodiscard]] int t_size() const { return sites_.largest_size(); }

    /// One for each of axes(), then t.
    [[nodiscard]] Point coordinates(int pe) const;
    [[nodiscard]] std::array<int, 4> xyzt(int pe) const;
    // These three give -1 where the job has no PE.
    [[nodiscard]] int pe_at(const int* coordinates, int t) const;
    /// The inverse of folded().
    [[nodiscard]] int pe_at_folded(Point point, int last, int t) const;
    [[nodiscard]] int pe_at_xyz(const int* xyz, int t) const {
        return axis_count() == 3 ? pe_at(xyz, t) : pe_at_folded({xyz[0], xyz[1], xyz[2]}, 2, t);
    }
    [[nodiscard]] std::int64_t distance_along(int axis, std::int64_t offset) const;
    [[nodiscard]] int hops_from(const int* coordinates, int pe) const;
    [[nodiscard]] int first_pe_of(int process) const;

private:
    void take_machines_axes();
    void take_box(std::array<int, 3> extents, std::span<const std::int32_t> site_of_pe);
    /// The job's first node at these coordinates of a grid.
    [[nodiscard]] std::optional<int> first_node_at(std::span<const int> coordinates) const;
    void index_sites();
    /// -1 where the job has none.
    [[nodiscard]] int site_at(const int* coordinates) const;

    Pes pes_;
    bool is_explicit_;
    bool is_one_switch_;
    bool is_grid_;
    std::vector<Axis> axes_;
    std::array<int, 3> xyz_extents_{};
    int network_axes_;
    /// A site is the PEs at one coordinate. A PE's position there is its t.
    Grouping sites_;
    std::vector<std::array<int, 3>> xyz_of_site_;
    /// By x, then y, then z. Empty for a job that is small for its machine, and beyond three axes.
    std::vector<int> site_at_xyz_;
};

/// Throws if a distance from outside the machine is too long for an int.
int narrow_distance(std::int64_t hops);

/// The axes from `last` on as one, with `last` varying fastest.
int folded(const Machine& machine, const Point& point, int last);
} // namespace topomgr::charm
