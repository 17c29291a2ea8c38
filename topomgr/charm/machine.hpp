#pragma once
#include "topomgr/support/limits.hpp"
#include "topomgr/topo_manager.hpp"

#include <array>
#include <cstdint>

namespace topomgr::charm {
/// Room for any network's coordinates, and t.
using Point = std::array<int, limits::axes + 1>;

/// A job in Charm++'s numbering: at least three axes, and a t that counts the earlier PEs at a coordinate.
class Machine {
public:
    /// The job's ranks are PEs in the launcher's order, `threads` to a process.
    Machine(const TopoManager& job, int threads, bool is_explicit);

    /// Its nodes are Converse's physical nodes.
    [[nodiscard]] const TopoManager& job() const { return job_; }
    [[nodiscard]] int threads() const { return threads_; }
    [[nodiscard]] int process_count() const { return (job_.rank_count() + threads_ - 1) / threads_; }
    [[nodiscard]] bool is_explicit() const { return is_explicit_; }
    [[nodiscard]] bool is_one_switch() const { return is_one_switch_; }
    [[nodiscard]] bool is_grid() const { return is_grid_; }
    [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
    [[nodiscard]] int axis_count() const { return static_cast<int>(axes_.size()); }
    [[nodiscard]] int t_size() const { return t_size_; }

    /// One for each of axes(), then t.
    [[nodiscard]] Point coordinates(int pe) const;
    /// With the axes beyond the third folded into z.
    [[nodiscard]] std::array<int, 4> xyzt(int pe) const;
    /// -1 where the job has none.
    [[nodiscard]] int pe_at(const int* coordinates, int t) const;
    [[nodiscard]] std::int64_t distance_along(int axis, std::int64_t offset) const;
    [[nodiscard]] int hops_from(const int* coordinates, int pe) const;
    [[nodiscard]] int first_pe_of(int process) const;

private:
    /// The job's first node at these coordinates.
    [[nodiscard]] std::optional<int> first_node_at(std::span<const int> coordinates) const;
    [[nodiscard]] Allocation merge_ports() const;
    void index_sites();
    /// -1 where the job has none.
    [[nodiscard]] int site_at(const int* coordinates) const;

    TopoManager job_;
    int threads_;
    bool is_explicit_;
    bool is_one_switch_;
    bool is_grid_;
    std::vector<Axis> axes_;
    int network_axes_;
    int ports_;
    /// The PEs again, with all the nodes at one coordinate counted as one. A PE's place there is its t.
    Allocation sites_;
    int t_size_ = 0;
    std::vector<std::array<int, 3>> xyz_of_site_;
    /// By x, then y, then z. Empty for a job that is small for its machine, and beyond three axes.
    std::vector<int> site_at_xyz_;
};

/// Throws if a distance from outside the machine is too long for an int.
int narrow_distance(std::int64_t hops);

/// The axes from `last` on as one, with `last` varying fastest.
int folded(const Machine& machine, const Point& point, int last);

/// The first `pes` PEs as ranks in the launcher's order, if each rank of the job holds `pes_per_rank`.
TopoManager job_of_pes(const TopoManager& job, int pes, int pes_per_rank);
} // namespace topomgr::charm
