#pragma once
#include "topomgr/export.hpp"

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_trailing_params.hpp>
#include <mpi.h>

#include <dlfcn.h>
#include <initializer_list>
#include <string_view>
#include <tuple>

// Open MPI 5 has sessions and MPI 4's other new calls, but not its large counts, and still counts as MPI 3.1.
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define TOPOMGR_HAS_SESSIONS
#endif

/// What the libraries that are loaded between a program and its MPI have in common.
namespace topomgr::interpose {
/// One line on standard error. It allocates nothing, and a signal handler may call it.
void say(std::initializer_list<std::string_view> parts) noexcept;
/// Likewise, on the launcher's first rank only.
void say_once(std::initializer_list<std::string_view> parts) noexcept;
/// The value of a variable, or empty.
std::string_view setting(const char* name) noexcept;
/// Ends the process if the program has loaded an MPI whose handles are not ours. Call it as MPI starts.
void require_own_mpi() noexcept;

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
    [[gnu::tls_model("initial-exec")]] static inline thread_local bool is_marked_ = false;
};

/// `take_over` gets the next definition of the call, and then its arguments. It throws nothing of its own.
template <class TakeOver, class Call, class... Arguments>
int dispatch(const TakeOver& take_over, Call* next, Arguments... arguments) {
    if (Inside::is_marked()) {
        return next(arguments...);
    }
    const Inside inside;
    return take_over(next, arguments...);
}

template <class... Parameters>
std::tuple<Parameters...> parameters_of(int (*)(Parameters...));
} // namespace topomgr::interpose

#define TOPOMGR_PARAMETER(unused, index, symbol)                                                             \
    std::tuple_element_t<index, decltype(topomgr::interpose::parameters_of(symbol))> argument##index
#define TOPOMGR_DEFINE(symbol, arity, take_over)                                                             \
    extern "C" TOPOMGR_API int symbol(BOOST_PP_ENUM(arity, TOPOMGR_PARAMETER, symbol)) {                     \
        static auto* const next = reinterpret_cast<decltype(symbol)*>(dlsym(RTLD_NEXT, #symbol));            \
        return topomgr::interpose::dispatch(take_over, next BOOST_PP_ENUM_TRAILING_PARAMS(arity, argument)); \
    }

/// Defines MPI_name, which C calls, and PMPI_name, which the Fortran bindings call, with the parameters that
/// mpi.h gives them. Each hands on to the next definition of itself, so other profiling tools keep working.
#define TOPOMGR_INTERPOSE(name, arity, take_over)                                                            \
    TOPOMGR_DEFINE(MPI_##name, arity, take_over)                                                             \
    TOPOMGR_DEFINE(PMPI_##name, arity, take_over)
