#pragma once
#include "mappers/base/graph.hpp"

namespace topomgr {
/// The vertices at each site and their load, kept in step with a placement.
class Members {
public:
    Members(const Graph& graph, int sites, Labels& site_of)
        : loads_(graph.loads), site_of_(site_of), lists_(sites), held_(sites, 0), position_(site_of.size()) {
        for (int vertex = 0; vertex < graph.size(); ++vertex) {
            enter(vertex, site_of[vertex]);
        }
    }

    [[nodiscard]] const Labels& operator[](int site) const { return lists_[site]; }
    [[nodiscard]] Load held(int site) const { return held_[site]; }

    void move(int vertex, int to) {
        Labels& old_list = lists_[site_of_[vertex]];
        position_[old_list.back()] = position_[vertex];
        old_list[position_[vertex]] = old_list.back();
        old_list.pop_back();
        held_[site_of_[vertex]] -= loads_[vertex];
        enter(vertex, to);
    }

    void swap(int a, int b) {
        held_[site_of_[a]] += loads_[b] - loads_[a];
        held_[site_of_[b]] += loads_[a] - loads_[b];
        lists_[site_of_[a]][position_[a]] = b;
        lists_[site_of_[b]][position_[b]] = a;
        std::swap(position_[a], position_[b]);
        std::swap(site_of_[a], site_of_[b]);
    }

private:
    void enter(int vertex, int site) {
        site_of_[vertex] = site;
        position_[vertex] = static_cast<std::int32_t>(lists_[site].size());
        lists_[site].push_back(vertex);
        held_[site] += loads_[vertex];
    }

    const std::vector<Load>& loads_;
    Labels& site_of_;
    std::vector<Labels> lists_;
    std::vector<Load> held_;
    Labels position_;
};
} // namespace topomgr
