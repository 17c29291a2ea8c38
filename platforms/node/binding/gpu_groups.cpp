#include "platforms/node/binding/gpu_groups.hpp"

#include "topomgr/model/inside_routes.hpp"
#include "topomgr/support/checked.hpp"

#include <algorithm>
#include <numeric>

namespace topomgr {
namespace {
constexpr int most_gpus_to_group = 256;

std::vector<int> usable_gpus(const NodeLayout& layout, int needed) {
    std::vector<int> visible;
    std::string hidden;
    for (int index = 0; index < std::ssize(layout.devices); ++index) {
        const Device& device = layout.devices[index];
        if (device.is_accelerator() && device.kind == layout.devices.front().kind) {
            if (device.visible_as) {
                visible.push_back(index);
            } else {
                hidden = fmt::format("; {} is hidden: {}", device.name, device.hidden_by);
            }
        }
    }
    if (std::ssize(visible) < needed) {
        fail("--gpus-per-rank is {}, but {} shows {}{}", needed, quoted(layout.name), visible.size(), hidden);
    }
    return visible;
}

/// Among equally linked GPUs, those that share a die or package are nearer. Two GPUs may disagree about
/// their link, so both directions are added: swaps would otherwise never settle.
std::vector<std::vector<int>> distances_among(const NodeLayout& layout, const std::vector<int>& gpus) {
    std::vector<std::vector<int>> distances(gpus.size(), std::vector<int>(gpus.size()));
    for (std::size_t a = 0; a < gpus.size(); ++a) {
        const int die = layout.die_of_device(gpus[a], 0);
        for (std::size_t b = 0; b < gpus.size(); ++b) {
            distances[b][a] = distances[a][b] +=
                8 * device_distance(layout, gpus[a], gpus[b]) +
                die_distance(layout, die, layout.die_of_device(gpus[b], die));
        }
    }
    return distances;
}

/// An order of the rows in which each run of `size` is close together: grown greedily, then improved by
/// swaps.
std::vector<int> order_in_runs(const std::vector<std::vector<int>>& distances, int size) {
    const int count = static_cast<int>(distances.size());
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    // From a GPU in that place to the others of its run before `end`. An incomplete last run costs nothing.
    const auto cost_at = [&](int gpu, int place, int end) {
        const int first = place / size * size;
        int sum = 0;
        for (int at = first; at < std::min(end, first + size) && first + size <= count; ++at) {
            sum += at == place ? 0 : distances[gpu][order[at]];
        }
        return sum;
    };
    for (int at = 0; at < count; ++at) {
        const auto nearest = std::min_element(order.begin() + at, order.end(), [&](int a, int b) {
            return cost_at(a, at, at) < cost_at(b, at, at);
        });
        std::rotate(order.begin() + at, nearest, nearest + 1);
    }
    for (bool improved = true; improved;) {
        improved = false;
        for (int a = 0; a < count; ++a) {
            for (int b = (a / size + 1) * size; b < count; ++b) {
                if (cost_at(order[b], a, count) + cost_at(order[a], b, count) <
                    cost_at(order[a], a, count) + cost_at(order[b], b, count)) {
                    std::swap(order[a], order[b]);
                    improved = true;
                }
            }
        }
    }
    return order;
}
} // namespace

std::vector<GpuGroup> gpu_groups(const NodeLayout& layout, int ranks, const BindingPolicy& policy) {
    const int size = policy.gpus_per_rank.value();
    const std::vector<int> gpus = usable_gpus(layout, size);
    const int count = static_cast<int>(gpus.size());
    const int sharing = (ranks * size + count - 1) / count;
    if (policy.most_ranks_per_gpu > 0 && sharing > policy.most_ranks_per_gpu) {
        fail("{} ranks with {} GPUs each would put {} ranks on one of the {} GPUs of {}, but --ranks-per-gpu "
             "is {}",
             ranks, size, sharing, count, quoted(layout.name), policy.most_ranks_per_gpu);
    }
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    if (size > 1) {
        within_limit(count, most_gpus_to_group, "GPUs on a node whose ranks get several");
        order = order_in_runs(distances_among(layout, gpus), size);
    }
    std::vector<GpuGroup> groups(sharing > 1 && count % size != 0 ? ranks : count / size);
    int next = 0;
    for (GpuGroup& group : groups) {
        while (std::ssize(group) < size) {
            group.push_back(gpus[order[next++ % count]]);
        }
        std::sort(group.begin(), group.end());
    }
    return groups;
}
} // namespace topomgr
