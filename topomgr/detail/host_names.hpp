#pragma once
#include <string_view>

namespace topomgr {
/// True for "n1.example.org", and false for "n1" and for a dotted address.
inline bool has_domain(std::string_view host) {
    const std::size_t dot = host.find('.');
    return dot != host.npos && host.find_first_not_of("0123456789") < dot;
}

inline std::string_view without_domain(std::string_view host) {
    return has_domain(host) ? host.substr(0, host.find('.')) : host;
}
} // namespace topomgr
