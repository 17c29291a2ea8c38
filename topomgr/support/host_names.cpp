#include "topomgr/support/host_names.hpp"

#include "topomgr/support/fail.hpp"

namespace topomgr {
void require_host_characters(std::string_view part, std::string_view name) {
    for (const char c : part) {
        if (!is_host_character(c)) {
            fail("a host name cannot hold {}, as {} does",
                 (c & 0x80) != 0 ? "a character outside ASCII" : quoted({&c, 1}), quoted(name));
        }
    }
}

std::string launchable_host(std::string name) {
    require_host_characters(name, name);
    // In host files "host:4" gives slots, "user@host" a login, and "+n3" the job's fourth host.
    if (name.empty() || name.front() == '-' || name.find_first_of(":@+") != name.npos) {
        fail("a launcher would not take {} for a host's name; use names without ':', '@' and '+'",
             quoted(name));
    }
    return name;
}
} // namespace topomgr
