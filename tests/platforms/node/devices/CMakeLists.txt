# One stand-in under each vendor library's name, each in a folder of its own for LD_LIBRARY_PATH.
add_library(stand-in-runtimes OBJECT stand_in_runtimes.c)
topomgr_target_defaults(stand-in-runtimes)
foreach(name cuda nvidia-ml hsa-runtime64 OpenCL)
    add_library(stand-in-${name} SHARED $<TARGET_OBJECTS:stand-in-runtimes>)
    target_link_libraries(stand-in-${name} PRIVATE Threads::Threads)
    set_target_properties(stand-in-${name} PROPERTIES
        OUTPUT_NAME ${name} SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins/${name})
endforeach()

add_executable(print-distances print_distances.c)
topomgr_target_defaults(print-distances)
target_link_libraries(print-distances PRIVATE topomgr::topomgr topomgr::omp)
# The C++ driver brings the sanitizers' C++ parts, which the library needs.
set_target_properties(print-distances PROPERTIES LINKER_LANGUAGE CXX)

add_executable(distances-benchmark distances_benchmark.cpp)
topomgr_target_defaults(distances-benchmark)
target_link_libraries(distances-benchmark PRIVATE topomgr::topomgr benchmark::benchmark_main)
