# What every target of the project has in common.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Paths relative to the binary, so that an install can be moved.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/${bin_to_lib}")

function(topomgr_target_defaults target)
    set_target_properties(${target} PROPERTIES
        CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    # Fused multiply-adds would make a placement depend on the processor that computed it.
    target_compile_options(${target} PRIVATE
        $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra -Wshadow -ffp-contract=off
        $<$<BOOL:${TOPOMGR_WERROR}>:-Werror>>)
endfunction()

# Installs a shared library, and offers it as topomgr::<name without the "topomgr-" prefix>.
function(topomgr_install_library target)
    string(REGEX REPLACE "^topomgr-" "" name ${target})
    add_library(topomgr::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    target_link_options(${target} PRIVATE LINKER:--as-needed)
    install(TARGETS ${target} EXPORT topomgr-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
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

# Adds every folder directly below `parent` that has a CMakeLists.txt.
function(topomgr_add_subdirectories parent)
    file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()
