set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 COMPONENTS CXX)
if(NOT MPI_FOUND)
    message(STATUS "No MPI: libtopomgr-mpi and libtopomgr-reorder are left out")
    return()
endif()

file(GLOB mpi_sources CONFIGURE_DEPENDS *.cpp detail/*.cpp)
add_library(topomgr-mpi SHARED ${mpi_sources})
topomgr_target_defaults(topomgr-mpi)
target_link_libraries(topomgr-mpi PUBLIC topomgr::c PRIVATE MPI::MPI_CXX INTERFACE
    $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
topomgr_install_library(topomgr-mpi)
topomgr_install_pkgconfig(topomgr-mpi "topomgr on MPI communicators; compile with your MPI's wrapper"
                          LIBS -ltopomgr-mpi REQUIRES topomgr-c)
file(GLOB mpi_headers CONFIGURE_DEPENDS *.h *.hpp)
install(FILES ${mpi_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/topomgr/mpi)

file(GLOB preload_sources CONFIGURE_DEPENDS preload/*.cpp)
add_library(topomgr-reorder SHARED ${preload_sources} detail/communicator.cpp)
topomgr_target_defaults(topomgr-reorder)
target_link_libraries(topomgr-reorder PRIVATE topomgr::mpi MPI::MPI_CXX ${CMAKE_DL_LIBS})
# A Fortran program names none of its symbols, so a linker would drop it as unneeded.
target_link_options(topomgr-reorder INTERFACE LINKER:--no-as-needed)
topomgr_install_library(topomgr-reorder)
topomgr_install_pkgconfig(topomgr-reorder "Makes MPI honour reorder=1, and records traffic"
                          LIBS -Wl,--push-state,--no-as-needed,-ltopomgr-reorder,--pop-state)
