# The C functions are part of libtopomgr.
add_library(topomgr-distances-objects OBJECT distances.cpp)
topomgr_target_defaults(topomgr-distances-objects)
target_include_directories(topomgr-distances-objects PRIVATE ${PROJECT_SOURCE_DIR})
target_sources(topomgr PRIVATE $<TARGET_OBJECTS:topomgr-distances-objects>)
install(FILES distances.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/topomgr/distances)
install(FILES topomgr_distances.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/topomgr/fortran)

add_library(topomgr-omp SHARED openmp_name.c)
topomgr_target_defaults(topomgr-omp)
target_link_libraries(topomgr-omp PRIVATE topomgr::topomgr)
topomgr_install_library(topomgr-omp)
topomgr_install_pkgconfig(topomgr-omp "omp_get_device_distances for compilers that lack it" LIBS -ltopomgr-omp)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/topomgr_distances.mod)
    # A compiler leaves an unchanged module file untouched.
    add_custom_command(OUTPUT ${module} DEPENDS topomgr_distances.f90
        COMMAND ${CMAKE_Fortran_COMPILER} -c ${CMAKE_CURRENT_SOURCE_DIR}/topomgr_distances.f90
        COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${module})
    add_custom_target(topomgr-distances-module ALL DEPENDS ${module})
    install(FILES ${module} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/topomgr/fortran OPTIONAL)
endif()
