#include "topomgr/parameter.hpp"

#include "topomgr/support/strings.hpp"

namespace topomgr {
std::string Parameter::unit() const {
    const std::string quantity = lower_case(name.substr(0, name.find('.')));
    return quantity.ends_with("bandwidth")                                   ? "B/s"
           : quantity.ends_with("latency") || quantity.ends_with("overhead") ? "s"
           : quantity.ends_with("bytes")                                     ? "B"
                                                                             : "";
}
} // namespace topomgr
