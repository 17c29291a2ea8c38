#pragma once
#include "topomgr/network.hpp"

#include <span>
#include <unordered_map>
#include <vector>

namespace topomgr {
/// Adds up many routes, link by link.
class ShareSums {
public:
    void add(std::span<const LinkShare> route, double times) {
        for (const auto& [link, share] : route) {
            sums_[link] += share * times;
        }
    }

    void append_to(std::vector<LinkShare>& shares) const {
        for (const auto& [link, share] : sums_) {
            shares.push_back({link, share});
        }
    }

private:
    std::unordered_map<LinkId, double> sums_;
};
} // namespace topomgr
