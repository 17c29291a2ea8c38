set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 COMPONENTS CXX)
if(NOT MPI_FOUND)
    message(STATUS "No MPI: libtopomgr-mpi and libtopomgr-reorder are left out")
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

file(GLOB preload_sources CONFIGURE_DEPENDS preload/*.cpp)
add_library(topomgr-reorder SHARED ${preload_sources} detail/communicator.cpp)
topomgr_target_defaults(topomgr-reorder)
topomgr_compile_by_folder(topomgr-reorder)
target_link_libraries(topomgr-reorder PRIVATE topomgr::mpi MPI::MPI_CXX ${CMAKE_DL_LIBS})
# A Fortran program names none of its symbols, so a linker would drop it as unneeded.
target_link_options(topomgr-reorder INTERFACE LINKER:--no-as-needed)
topomgr_install_library(topomgr-reorder EXPORTS MPI_* PMPI_*)
topomgr_install_pkgconfig(topomgr-reorder "Makes MPI honour reorder=1, and records traffic"
                          LIBS -Wl,--push-state,--no-as-needed,-ltopomgr-reorder,--pop-state)
