#pragma once
#include "mappers/base/sites.hpp"

namespace topomgr {
/// The sites, halved again and again into compact parts. Domain 0 is all of them.
class Domains {
public:
    struct Domain {
        /// A range of order().
        int begin = 0;
        int end = 0;
        Load capacity = 0;
        /// The first of its two halves, which are consecutive; 0 for a single site.
        int halves = 0;
        /// On a grid, the axis that parts them; the first half has the lower coordinates.
        int axis = 0;
    };

    /// `random` breaks ties between equally good cuts.
    Domains(const Sites& sites, std::span<const Load> capacities, Random& random);

    [[nodiscard]] const Domain& operator[](int domain) const { return domains_[domain]; }
    [[nodiscard]] int size() const { return static_cast<int>(domains_.size()); }
    [[nodiscard]] const Labels& order() const { return order_; }
    /// Replaces each domain by its first site.
    [[nodiscard]] Labels first_sites(Labels domains) const;
    /// The typical distance between their sites. Without `wrap`, a torus is measured as a mesh.
    [[nodiscard]] float distance(int a, int b, bool wrap) const;

private:
    int split_grid(Domain& domain, const std::vector<double>& axis_bias);
    int split_levels(const Domain& domain);
    void gather_by_distance(const Domain& domain, const Labels& groups);
    [[nodiscard]] int balanced_boundary(const Domain& domain, const Labels& groups) const;
    void add(int begin, int end);

    const Sites& sites_;
    std::span<const Load> capacities_;
    Labels order_;
    std::vector<Domain> domains_;
    /// On a grid, a row of mean coordinates per domain.
    std::vector<float> centres_;
    std::vector<double> histogram_;
};
} // namespace topomgr
