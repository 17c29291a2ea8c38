#include "topomgr/mpi/preload/interpose.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>

namespace topomgr::preload {
namespace {
/// MPI has two families of binary interface: Open MPI's, and that of MPICH and its relatives.
#ifdef OPEN_MPI
constexpr bool built_for_open_mpi = true;
#else
constexpr bool built_for_open_mpi = false;
#endif

bool check_library() noexcept {
    // This call takes no handle, and the buffer is long enough for any MPI.
    static std::array<char, 1 << 16> version;
    int length = 0;
    MPI_Get_library_version(version.data(), &length);
    if ((std::strstr(version.data(), "Open MPI") != nullptr) == built_for_open_mpi) {
        return true;
    }
    version[std::strcspn(version.data(), ",\n")] = '\0';
    // Handles that we declare as pointers reach the other MPI whole, but an int would cut its pointers short.
    constexpr bool can_pass_through = std::is_pointer_v<MPI_Comm>;
    say(built_for_open_mpi ? "libtopomgr-reorder was built for Open MPI, but this program uses '"
                           : "libtopomgr-reorder was built for MPICH, but this program uses '",
        version.data(),
        can_pass_through ? "'. Build it with that MPI; this run is left as it is"
                         : "'. Build it with that MPI; this run cannot go on");
    if (!can_pass_through) {
        std::exit(1);
    }
    return false;
}

/// Taking these over makes dispatch() check the library before any handle is passed.
constexpr auto unchanged = [](auto* next, auto... arguments) { return next(arguments...); };
} // namespace

bool mpi_matches() noexcept {
    static const bool matches = check_library();
    return matches;
}

void say(const char* first, const char* second, const char* third) noexcept {
    std::fprintf(stderr, "topomgr: %s%s%s\n", first, second, third);
}

std::string_view setting(const char* name) noexcept {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}
} // namespace topomgr::preload

using topomgr::preload::unchanged;
TOPOMGR_INTERPOSE(Init, unchanged, (int* argc, char*** argv), (, argc, argv))
TOPOMGR_INTERPOSE(Init_thread, unchanged, (int* argc, char*** argv, int wanted, int* given),
                  (, argc, argv, wanted, given))
