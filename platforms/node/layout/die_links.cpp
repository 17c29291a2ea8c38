#include "platforms/node/layout/die_links.hpp"

#include <algorithm>

namespace topomgr {
void link_dies(NodeLayout& layout, const NumaDistances& distances) {
    const int dies = static_cast<int>(layout.dies.size());
    std::vector<std::vector<double>> between(dies, std::vector<double>(dies));
    bool known = true;
    for (int a = 0; a < dies && known; ++a) {
        for (int b = 0; b < dies && known; ++b) {
            const auto there = distances.find({layout.dies[a].numa, layout.dies[b].numa});
            const auto back = distances.find({layout.dies[b].numa, layout.dies[a].numa});
            known = there != distances.end() && back != distances.end();
            between[a][b] = known ? std::max(0.0, std::min(there->second, back->second)) : 0;
        }
    }
    // Measured tables are noisy: 17 and 18 are both one hop.
    constexpr double clearly = 0.9;
    for (int a = 0; a < dies; ++a) {
        for (int b = a + 1; b < dies; ++b) {
            bool direct = true;
            for (int via = 0; via < dies && known && direct; ++via) {
                direct = std::max(between[a][via], between[via][b]) >= clearly * between[a][b];
            }
            if (direct) {
                layout.die_links.push_back({a, b});
            }
        }
    }
    if (dies > 2) {
        layout.assumptions.emplace_back(known ? "the links among dies follow from the NUMA distances"
                                              : "every two dies are directly linked");
        layout.nic_hops_assumed = true;
    }
}
} // namespace topomgr
