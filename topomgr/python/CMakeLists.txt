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
set_source_files_properties(module.cpp PROPERTIES COMPILE_DEFINITIONS TOPOMGR_VERSION="${PROJECT_VERSION}")
# Only wide_hops.cpp is hot, and pybind11's templates are slow to optimise.
list(FILTER sources EXCLUDE REGEX "/wide_hops\\.cpp$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O1)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/topomgr topomgr/*.py)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/topomgr/${module} ${package}/${module} SYMBOLIC)
endforeach()
