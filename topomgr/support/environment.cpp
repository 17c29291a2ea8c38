#include "topomgr/support/environment.hpp"

#include <unistd.h>

#include <array>

namespace topomgr {
Environment::Environment(const char* const* entries) {
    for (; entries != nullptr && *entries != nullptr; ++entries) {
        const std::string_view entry = *entries;
        if (const std::size_t equals = entry.find('='); equals != entry.npos) {
            values_.emplace(entry.substr(0, equals), entry.substr(equals + 1));
        }
    }
}

Environment Environment::of_process() {
    return Environment(environ);
}

std::optional<std::string> Environment::find(std::string_view name) const {
    const auto found = values_.find(name);
    return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

std::string this_host_name() {
    std::array<char, 256> name{};
    return gethostname(name.data(), name.size() - 1) == 0 && name[0] != '\0' ? name.data() : "localhost";
}
} // namespace topomgr
