#include "topomgr/binding.hpp"

#include <fmt/core.h>

namespace topomgr {
int BoundNode::nic_hops(int place) const {
    const int die = die_of(place);
    const std::optional<int> nic = bindings[place].nic;
    return nic ? layout->die_hops(die, layout->die_of_device(*nic, die)) : layout->nic_hops(die);
}

std::string format_cpu_list(std::span<const int> cpus) {
    std::string text;
    for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
        while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) {
            ++last;
        }
        text += fmt::format("{}{}", text.empty() ? "" : ",", cpus[first]);
        text += last > first ? fmt::format("-{}", cpus[last]) : "";
    }
    return text;
}
} // namespace topomgr
