#pragma once
#include "topomgr/export.hpp"

#include <mpi.h>

#include <dlfcn.h>
#include <string_view>

namespace topomgr::preload {
/// Whether the program's MPI is the one that we were built for. The first call says so if it is not.
bool mpi_matches() noexcept;
/// One line on standard error. It allocates nothing, so it can report that memory has run out.
void say(const char* first, const char* second = "", const char* third = "") noexcept;
/// The value of a variable, or empty.
std::string_view setting(const char* name) noexcept;

/// Marks its thread as being inside a call that we took over, so that calls made there go straight to MPI.
/// A program's error handler may leave that call by an exception.
class Inside {
public:
    Inside() { is_marked_ = true; }
    Inside(const Inside&) = delete;
    Inside& operator=(const Inside&) = delete;
    ~Inside() { is_marked_ = false; }
    static bool is_marked() { return is_marked_; }

private:
    static inline thread_local bool is_marked_ = false;
};

/// `take_over` gets the next definition of the call, and then its arguments. It throws nothing of its own.
template <class TakeOver, class Call, class... Arguments>
int dispatch(const TakeOver& take_over, Call* next, Arguments... arguments) {
    if (Inside::is_marked() || !mpi_matches()) {
        return next(arguments...);
    }
    const Inside inside;
    return take_over(next, arguments...);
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
