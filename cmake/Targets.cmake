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

# topomgr_export_only(TARGET pattern...): of the symbols that are marked visible, exports those that match.
# Hidden visibility alone leaves the standard library's templates, and whatever other libraries' headers mark.
function(topomgr_export_only target)
    list(JOIN ARGN "; " patterns)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${patterns}; local: *; };\n")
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
