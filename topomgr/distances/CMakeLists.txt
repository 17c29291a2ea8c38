# The C functions are part of libtopomgr, and their Fortran module is compiled with the others.
topomgr_install_headers(topomgr/distances)

add_library(topomgr-omp SHARED openmp_name.c)
topomgr_target_defaults(topomgr-omp)
target_link_libraries(topomgr-omp PRIVATE topomgr::topomgr)
topomgr_install_library(topomgr-omp EXPORTS omp_get_device_distances*)
topomgr_install_pkgconfig(topomgr-omp "omp_get_device_distances for compilers that lack it" LIBS -ltopomgr-omp)
