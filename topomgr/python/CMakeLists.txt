# The Python package, assembled in <build>/python. pip builds this target too (see setup.py).
if(NOT TOPOMGR_BUILD_PYTHON)
    return()
endif()
if(TOPOMGR_BUILD_TESTS AND NOT DEFINED Python_EXECUTABLE AND EXISTS /usr/bin/python3)
    set(Python_EXECUTABLE /usr/bin/python3) # the one that runs the tests
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED CONFIG)

# It holds the library itself, so a wheel needs no install of topomgr beside it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(topomgr-python MODULE WITH_SOABI ${sources})
topomgr_target_defaults(topomgr-python)
target_link_libraries(topomgr-python PRIVATE topomgr-objects pybind11::headers)
topomgr_export_only(topomgr-python PyInit__core)
set(package ${PROJECT_BINARY_DIR}/python/topomgr)
set_target_properties(topomgr-python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(topomgr-python PRIVATE TOPOMGR_VERSION="${PROJECT_VERSION}")
topomgr_compile_by_folder(topomgr-python)
topomgr_optimise_lightly(topomgr-python)
set_source_files_properties(wide_hops.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/topomgr topomgr/*.py)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/topomgr/${module} ${package}/${module} SYMBOLIC)
endforeach()
