# How the parts are installed. Every path in an install is relative, so that it can be moved.

# Job scripts name lib/libtopomgr-reorder.so, so the folder should not depend on the distribution.
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_INSTALL_LIBDIR)
    set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where libraries go, below the prefix")
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(NOT TOPOMGR_INSTALL AND NOT PROJECT_IS_TOP_LEVEL)
    # The parent then builds only what it uses, and passes over our install rules.
    set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
endif()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(PREPEND CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/${bin_to_lib}")

# topomgr_install_library(TARGET [ABI number] EXPORTS pattern...): installs a shared library, and offers it as
# topomgr::<its name without "topomgr-">. Raise ABI, which is 1 by default, when a program that was linked against
# the last release would no longer work.
function(topomgr_install_library target)
    cmake_parse_arguments(PARSE_ARGV 1 library "" ABI EXPORTS)
    if(NOT library_ABI)
        set(library_ABI 1)
    endif()
    topomgr_export_only(${target} ${library_EXPORTS})
    string(REGEX REPLACE "^topomgr-" "" name ${target})
    add_library(topomgr::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name} VERSION ${library_ABI}.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH}
        SOVERSION ${library_ABI})
    install(TARGETS ${target} EXPORT topomgr-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# Installs a program that only topomgr runs, which finds it by the same relative path before and after installing.
function(topomgr_install_helper target)
    set(folder ${CMAKE_INSTALL_FULL_LIBEXECDIR}/topomgr)
    file(RELATIVE_PATH bin_to_folder ${CMAKE_INSTALL_FULL_BINDIR} ${folder})
    file(RELATIVE_PATH folder_to_lib ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET ${target} PROPERTY RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${bin_to_folder})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${folder_to_lib}")
    install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/topomgr)
endfunction()

# Installs the headers that lie directly in a folder, at the path by which they are included.
function(topomgr_install_headers folder)
    file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.h ${PROJECT_SOURCE_DIR}/${folder}/*.hpp)
    install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
endfunction()

# topomgr_install_pkgconfig(NAME DESCRIPTION [LIBS flag...] [CFLAGS flag...] [REQUIRES package...])
function(topomgr_install_pkgconfig pc_name pc_description)
    cmake_parse_arguments(PARSE_ARGV 2 pc "" "" "LIBS;CFLAGS;REQUIRES")
    foreach(field LIBS CFLAGS REQUIRES)
        list(JOIN pc_${field} " " pc_${field})
    endforeach()
    file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(${PROJECT_SOURCE_DIR}/cmake/topomgr.pc.in ${PROJECT_BINARY_DIR}/${pc_name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Installs what find_package(topomgr) loads.
function(topomgr_install_cmake_package)
    set(folder ${CMAKE_INSTALL_LIBDIR}/cmake/topomgr)
    set(config ${PROJECT_BINARY_DIR}/topomgr-config)
    configure_package_config_file(${PROJECT_SOURCE_DIR}/cmake/topomgr-config.cmake.in ${config}.cmake
                                  INSTALL_DESTINATION ${folder} NO_SET_AND_CHECK_MACRO)
    write_basic_package_version_file(${config}-version.cmake COMPATIBILITY SameMajorVersion)
    install(FILES ${config}.cmake ${config}-version.cmake DESTINATION ${folder})
    install(EXPORT topomgr-targets NAMESPACE topomgr:: DESTINATION ${folder})
endfunction()

# Installs the Python package, if it is built, where a Python with the same prefix finds it.
function(topomgr_install_python_package)
    if(TARGET topomgr-python)
        get_directory_property(major DIRECTORY topomgr/python DEFINITION Python_VERSION_MAJOR)
        get_directory_property(minor DIRECTORY topomgr/python DEFINITION Python_VERSION_MINOR)
        set(folder lib/python${major}.${minor}/site-packages/topomgr)
        # For the dependencies of a package manager that keeps them under this prefix.
        set_property(TARGET topomgr-python APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../../..")
        install(TARGETS topomgr-python DESTINATION ${folder})
        install(DIRECTORY topomgr/python/topomgr/ DESTINATION ${folder} PATTERN __pycache__ EXCLUDE)
    endif()
endfunction()
