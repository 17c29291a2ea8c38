# What every target of the project has in common.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The mangled names of namespace topomgr's functions and of its const methods.
set(topomgr_cxx_functions _ZN7topomgr* _ZNK7topomgr*)

function(topomgr_target_defaults target)
    set_target_properties(${target} PROPERTIES
        CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    # Fused multiply-adds would make a placement depend on the processor that computed it.
    target_compile_options(${target} PRIVATE
        $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra -Wshadow -ffp-contract=off
        $<$<BOOL:${TOPOMGR_WERROR}>:-Werror>>)
endfunction()

# Compiles the C++ sources of each folder as one unit, so that the headers and templates which they share are
# compiled once. Names in anonymous namespaces must therefore differ within a folder. The sources that use JSON
# are a unit of their own.
function(topomgr_compile_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${TOPOMGR_UNITY} UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
        cmake_path(GET relative PARENT_PATH folder)
        string(MAKE_C_IDENTIFIER ${folder} unit)
        file(STRINGS ${source} uses_json REGEX "^#include \"topomgr/support/json.hpp\"")
        if(uses_json)
            set(unit json)
        endif()
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
    endforeach()
endfunction()

# Sets the level in the configurations that optimise at all.
function(topomgr_optimise target level)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:${level}>)
endfunction()

# For code without hot loops.
function(topomgr_optimise_lightly target)
    topomgr_optimise(${target} -O1)
endfunction()

# topomgr_export_only(TARGET pattern...): of the symbols that are marked visible, exports those that match.
# Hidden visibility alone leaves the standard library's templates, and whatever other libraries' headers mark.
# The path of a version script, ending in .map, may stand for the patterns.
function(topomgr_export_only target)
    set(script ${ARGN})
    if(NOT script MATCHES "\\.map$")
        list(JOIN ARGN "; " patterns)
        set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
        file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${patterns}; local: *; };\n")
    endif()
    target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:--as-needed)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# Adds every folder directly below `parent` that has a CMakeLists.txt.
function(topomgr_add_subdirectories parent)
    file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()
