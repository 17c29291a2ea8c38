set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 COMPONENTS CXX)
if(NOT MPI_FOUND)
    message(STATUS "No MPI: libtopomgr-mpi, libtopomgr-record and libtopomgr-reorder are left out")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp detail/*.cpp)
add_library(topomgr-mpi SHARED ${sources})
topomgr_target_defaults(topomgr-mpi)
topomgr_compile_by_folder(topomgr-mpi)
# A user gets the MPI that the user's project found, for the languages that it has enabled.
target_link_libraries(topomgr-mpi PUBLIC topomgr::c PRIVATE MPI::MPI_CXX
                      INTERFACE $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX> $<TARGET_NAME_IF_EXISTS:MPI::MPI_C>)
topomgr_install_library(topomgr-mpi ABI 2 EXPORTS topomgr_mpi_* ${topomgr_cxx_functions})
topomgr_install_headers(topomgr/mpi)
topomgr_install_pkgconfig(topomgr-mpi "topomgr on MPI communicators; compile with your MPI's wrapper"
                          LIBS -ltopomgr-mpi REQUIRES topomgr)

# topomgr_add_interposer(NAME FOLDER DESCRIPTION source...): a library to load between a program and its MPI.
function(topomgr_add_interposer name folder description)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp interpose/*.cpp)
    add_library(${name} SHARED ${sources} ${ARGN})
    topomgr_target_defaults(${name})
    topomgr_compile_by_folder(${name})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(${name} PRIVATE Boost::headers MPI::MPI_CXX Threads::Threads ${CMAKE_DL_LIBS})
    # A Fortran program names none of its symbols, so a linker would drop it as unneeded.
    target_link_options(${name} INTERFACE LINKER:--no-as-needed)
    topomgr_install_library(${name} EXPORTS MPI_* PMPI_*)
    topomgr_install_pkgconfig(${name} ${description} LIBS -Wl,--push-state,--no-as-needed,-l${name},--pop-state)
endfunction()

topomgr_add_interposer(topomgr-record record "Records an MPI program's traffic")
topomgr_optimise(topomgr-record -O2)
topomgr_add_interposer(topomgr-reorder preload "Makes MPI honour reorder=1" detail/communicator.cpp)
topomgr_optimise_lightly(topomgr-reorder)
target_link_libraries(topomgr-reorder PRIVATE topomgr::mpi)
