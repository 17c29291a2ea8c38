#include "topomgr/mpi/preload/interpose.hpp"

#include <cstdio>
#include <cstdlib>
#include <type_traits>

namespace topomgr::preload {
namespace {
/// MPI has two families of binary interface: Open MPI's, and that of MPICH and its relatives.
#ifdef OPEN_MPI
constexpr bool built_for_open_mpi = true;
#else
constexpr bool built_for_open_mpi = false;
#endif

bool check_library() {
    // This call takes no handle, and the buffer is long enough for any MPI.
    std::string version(1 << 16, '\0');
    int length = 0;
    MPI_Get_library_version(version.data(), &length);
    if ((version.find("Open MPI") != std::string::npos) == built_for_open_mpi) {
        return true;
    }
    // Handles that we declare as pointers reach the other MPI whole, but an int would cut its pointers short.
    constexpr bool can_pass_through = std::is_pointer_v<MPI_Comm>;
    say(std::string("libtopomgr-reorder was built for ") + (built_for_open_mpi ? "Open MPI" : "MPICH") +
        ", but this program uses '" + version.substr(0, version.find_first_of(std::string_view(",\n\0", 3))) +
        "'. Build it with that MPI; " +
        (can_pass_through ? "this run is left as it is" : "this run cannot go on"));
    if (!can_pass_through) {
        std::exit(1);
    }
    return false;
}

/// Taking these over makes dispatch() check the library before any handle is passed.
constexpr auto unchanged = [](auto* next, auto... arguments) { return next(arguments...); };
} // namespace

bool& is_inside() {
    thread_local bool inside = false;
    return inside;
}

bool mpi_matches() {
    static const bool matches = check_library();
    return matches;
}

void say(const std::string& message) {
    std::fprintf(stderr, "topomgr: %s\n", message.c_str());
}

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}
} // namespace topomgr::preload

using topomgr::preload::unchanged;
TOPOMGR_INTERPOSE(Init, unchanged, (int* argc, char*** argv), (, argc, argv))
TOPOMGR_INTERPOSE(Init_thread, unchanged, (int* argc, char*** argv, int wanted, int* given),
                  (, argc, argv, wanted, given))
