#include "topomgr/binding.hpp"

namespace topomgr {
int BoundNode::nic_hops(int place) const {
    const int die = die_of(place);
    const std::optional<int> nic = bindings[place].nic;
    return nic ? layout->die_hops(die, layout->die_of_device(*nic, die)) : layout->nic_hops(die);
}
} // namespace topomgr
