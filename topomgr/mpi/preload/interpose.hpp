#pragma once
#include "topomgr/export.hpp"

#include <mpi.h>

#include <dlfcn.h>
#include <string>

namespace topomgr::preload {
/// True while this thread is inside a call that we took over, so that calls made there go straight to MPI.
bool& is_inside();
/// Whether the program's MPI is the one that we were built for. The first call says so if it is not.
bool mpi_matches();
/// One line on standard error.
void say(const std::string& message);
/// The value of a variable, or empty.
std::string setting(const char* name);

/// `take_over` gets the next definition of the call, and then its arguments.
template <class TakeOver, class Call, class... Arguments>
int dispatch(const TakeOver& take_over, Call* next, Arguments... arguments) {
    bool& inside = is_inside();
    if (inside || !mpi_matches()) {
        return next(arguments...);
    }
    inside = true;
    const int status = take_over(next, arguments...);
    inside = false;
    return status;
}
} // namespace topomgr::preload

#define TOPOMGR_SPREAD(...) __VA_ARGS__
#define TOPOMGR_DEFINE(symbol, take_over, parameters, arguments)                                             \
    extern "C" TOPOMGR_API int symbol parameters {                                                           \
        static auto* const next = reinterpret_cast<decltype(symbol)*>(dlsym(RTLD_NEXT, #symbol));            \
        return topomgr::preload::dispatch(take_over, next TOPOMGR_SPREAD arguments);                         \
    }

/// Defines MPI_name, which C calls, and PMPI_name, which the Fortran bindings call. Each hands on to the next
/// definition of itself, so other profiling tools keep working. `arguments` starts with a comma.
#define TOPOMGR_INTERPOSE(name, take_over, parameters, arguments)                                            \
    TOPOMGR_DEFINE(MPI_##name, take_over, parameters, arguments)                                             \
    TOPOMGR_DEFINE(PMPI_##name, take_over, parameters, arguments)
