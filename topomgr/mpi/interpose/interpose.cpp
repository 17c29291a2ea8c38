#include "topomgr/mpi/interpose/interpose.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace topomgr::interpose {
void say(std::initializer_list<std::string_view> parts) noexcept {
    std::array<iovec, 16> pieces{};
    std::size_t count = 0;
    const auto add = [&](std::string_view text) {
        pieces.at(count++) = {const_cast<char*>(text.data()), text.size()};
    };
    add("topomgr: ");
    for (const std::string_view part : parts) {
        add(part);
    }
    add("\n");
    std::ignore = writev(STDERR_FILENO, pieces.data(), static_cast<int>(count));
}

void say_once(std::initializer_list<std::string_view> parts) noexcept {
    for (const char* name : {"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
        if (const std::string_view rank = setting(name); !rank.empty()) {
            return rank == "0" ? say(parts) : void();
        }
    }
    say(parts);
}

std::string_view setting(const char* name) noexcept {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}
} // namespace topomgr::interpose
