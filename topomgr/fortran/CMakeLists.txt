# A compiled module suits one compiler only, so the sources are installed too.
file(GLOB sources CONFIGURE_DEPENDS *.f90 ../distances/*.f90)
set(installed_modules ${CMAKE_INSTALL_INCLUDEDIR}/topomgr/fortran)
install(FILES ${sources} DESTINATION ${installed_modules})

if(NOT DEFINED CMAKE_Fortran_COMPILER)
    include(CheckLanguage)
    check_language(Fortran)
    if(NOT CMAKE_Fortran_COMPILER)
        unset(CMAKE_Fortran_COMPILER CACHE) # so that the next configuration looks again
    endif()
endif()
if(NOT CMAKE_Fortran_COMPILER)
    message(STATUS "No Fortran compiler: the Fortran modules are installed as source only")
    return()
endif()
enable_language(Fortran)

add_library(topomgr-fortran SHARED ${sources})
set(built_modules ${PROJECT_BINARY_DIR}/fortran-modules)
set_target_properties(topomgr-fortran PROPERTIES Fortran_MODULE_DIRECTORY ${built_modules})
target_include_directories(topomgr-fortran PUBLIC $<BUILD_INTERFACE:${built_modules}>
                           $<INSTALL_INTERFACE:${installed_modules}>)
target_link_libraries(topomgr-fortran PUBLIC topomgr::c)
# Each compiler decorates a module's name in its own way.
topomgr_install_library(topomgr-fortran EXPORTS *topomgr*)
install(DIRECTORY ${built_modules}/ DESTINATION ${installed_modules})
topomgr_install_pkgconfig(topomgr-fortran "topomgr's Fortran modules; add topomgr-mpi for topomgr_mpi"
                          LIBS -ltopomgr-fortran CFLAGS [[-I${includedir}/topomgr/fortran]] REQUIRES topomgr)
