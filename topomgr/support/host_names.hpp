#pragma once
#include "topomgr/export.hpp"

#include <string>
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

inline bool is_host_character(char c) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    return is_letter || (c >= '0' && c <= '9') ||
           std::string_view(".-_:+@").find(c) != std::string_view::npos;
}

/// Throws InputError, which quotes `name`, unless this part of it holds only such characters.
void require_host_characters(std::string_view part, std::string_view name);

/// The name, if a launcher's file or command line can hold it as one host and nothing more; otherwise an
/// InputError. A name from a machine's file or a caller may be any text.
TOPOMGR_API std::string launchable_host(std::string name);
} // namespace topomgr
