# A compiled module suits one compiler only, so the sources are installed too.
file(GLOB fortran_sources CONFIGURE_DEPENDS *.f90)
install(FILES ${fortran_sources} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/topomgr/fortran)

include(CheckLanguage)
check_language(Fortran)
if(NOT CMAKE_Fortran_COMPILER)
    message(STATUS "No Fortran compiler: the Fortran modules are installed as source only")
    return()
endif()
enable_language(Fortran)

add_library(topomgr-fortran SHARED ${fortran_sources})
set(module_dir ${PROJECT_BINARY_DIR}/fortran-modules)
set_target_properties(topomgr-fortran PROPERTIES Fortran_MODULE_DIRECTORY ${module_dir})
target_include_directories(topomgr-fortran PUBLIC $<BUILD_INTERFACE:${module_dir}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/topomgr/fortran>)

target_link_libraries(topomgr-fortran PUBLIC topomgr::c)
topomgr_install_library(topomgr-fortran)
topomgr_install_pkgconfig(topomgr-fortran "topomgr's Fortran modules; add topomgr-mpi for topomgr_mpi"
                          LIBS -ltopomgr-fortran CFLAGS -I\${includedir}/topomgr/fortran REQUIRES topomgr-c)
install(DIRECTORY ${module_dir}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/topomgr/fortran)
