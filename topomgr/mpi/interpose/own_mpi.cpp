// MPI has two families of binary interface: Open MPI's, and that of MPICH and its relatives. A library that
// was built for one would garble the other's handles.
#include "topomgr/mpi/interpose/interpose.hpp"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace topomgr::interpose {
namespace {
#ifdef OPEN_MPI
constexpr std::string_view own_family = "Open MPI";
#else
constexpr std::string_view own_family = "MPICH";
#endif

/// What a loaded MPI of the other family calls itself. Ours may hide its names, so each object is asked.
std::optional<std::string> other_mpi() {
    std::vector<std::string> objects;
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* names) {
            static_cast<std::vector<std::string>*>(names)->emplace_back(object->dlpi_name);
            return 0;
        },
        &objects);
    for (const std::string& object : objects) {
        void* const handle = dlopen(object.c_str(), RTLD_LAZY | RTLD_NOLOAD);
        if (handle == nullptr) {
            continue;
        }
        auto* const ask = reinterpret_cast<int (*)(char*, int*)>(dlsym(handle, "MPI_Get_library_version"));
        dlclose(handle);
        // Long enough for any MPI.
        std::vector<char> text(ask != nullptr ? 1 << 16 : 0);
        if (int length = 0; ask != nullptr && ask(text.data(), &length) == 0) {
            const std::string version = text.data();
            if ((version.find("Open MPI") != std::string::npos) != (own_family == "Open MPI")) {
                return version.substr(0, version.find_first_of(",\n"));
            }
        }
    }
    return std::nullopt;
}

std::string own_file() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&own_file), &self);
    return std::filesystem::path(self.dli_fname).filename();
}

void say_mismatch(const std::string& other, std::string_view outcome) {
    say_once({own_file(), " was built for ", own_family, ", but this program uses '", other,
              "'. Build topomgr with that MPI; ", outcome});
}

/// Nothing of the program has run yet, so it can start afresh without us.
[[gnu::constructor]] void stand_aside_for_other_mpi(int /*count*/, char** arguments) {
    const std::optional<std::string> other = other_mpi();
    if (!other) {
        return;
    }
    std::string all(setting("LD_PRELOAD"));
    std::ranges::replace(all, ':', ' ');
    std::istringstream libraries(all);
    std::string rest;
    bool is_preloaded = false;
    for (std::string library; libraries >> library;) {
        const bool is_ours = std::filesystem::path(library).filename() == own_file();
        is_preloaded |= is_ours;
        rest += is_ours ? "" : library + ' ';
    }
    if (is_preloaded) {
        say_mismatch(*other, "this run goes on without it");
        setenv("LD_PRELOAD", rest.c_str(), 1);
        execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), arguments);
    }
    require_own_mpi();
}
} // namespace

void require_own_mpi() noexcept {
    if (const std::optional<std::string> other = other_mpi()) {
        say_mismatch(*other, "this run cannot go on");
        std::exit(1);
    }
}
} // namespace topomgr::interpose
