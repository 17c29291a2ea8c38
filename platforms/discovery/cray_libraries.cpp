#include "platforms/discovery/cray_libraries.hpp"

#include "platforms/networks/gemini/cname.hpp"

#include <dlfcn.h>

#if __has_include(<rca_lib.h>)
extern "C" {
#include <rca_lib.h>
}
#define TOPOMGR_HAS_RCA
#endif
#if defined(__CRAYXT_COMPUTE_LINUX_TARGET) && __has_include(<pmi.h>) // other PMIs have a pmi.h too
#include <pmi.h>
#define TOPOMGR_HAS_CRAY_PMI
#endif

/// The function that a header declares, from a library that is not linked; null if it is absent.
#define TOPOMGR_LOOK_UP(library, name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

namespace topomgr {
namespace {
/// Both calls return 0 on success, and the first gives the largest coordinates.
template <class Nid, class Coordinates>
CrayCoordinates ask(const char* library, int (*largest)(Coordinates*), int (*locate)(Nid, Coordinates*)) {
    const auto position = [](const Coordinates& at, int plus) {
        return std::vector{int(at.mesh_x) + plus, int(at.mesh_y) + plus, int(at.mesh_z) + plus};
    };
    Coordinates at{};
    if (largest == nullptr || locate == nullptr || largest(&at) != 0) {
        return {};
    }
    CrayCoordinates found{library, {}, position(at, 1)};
    for (int nid = 0; nid <= UINT16_MAX; ++nid) {
        if (locate(static_cast<Nid>(nid), &at) == 0) {
            found.nodes.push_back({nid_host_name(nid), "", position(at, 0)});
        }
    }
    return found.nodes.empty() ? CrayCoordinates{} : found;
}
} // namespace

CrayCoordinates ask_cray_libraries() {
    CrayCoordinates found;
#ifdef TOPOMGR_HAS_RCA
    if (void* const rca = dlopen("librca.so.0", RTLD_LAZY | RTLD_NODELETE)) {
        found =
            ask("RCA", TOPOMGR_LOOK_UP(rca, rca_get_max_dimension), TOPOMGR_LOOK_UP(rca, rca_get_meshcoord));
        dlclose(rca);
    }
#endif
#ifdef TOPOMGR_HAS_CRAY_PMI
    const auto is_started = TOPOMGR_LOOK_UP(RTLD_DEFAULT, PMI_Initialized);
    if (PMI_BOOL started{};
        found.nodes.empty() && is_started != nullptr && is_started(&started) == 0 && started) {
        found = ask("PMI", TOPOMGR_LOOK_UP(RTLD_DEFAULT, PMI_Get_max_dimension),
                    TOPOMGR_LOOK_UP(RTLD_DEFAULT, PMI_Get_meshcoord));
    }
#endif
    return found;
}
} // namespace topomgr
