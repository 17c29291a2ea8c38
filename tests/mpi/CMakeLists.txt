if(NOT TARGET topomgr-mpi)
    return()
endif()
find_package(MPI REQUIRED COMPONENTS C CXX)

add_executable(mpi-scenarios scenarios.cpp)
target_link_libraries(mpi-scenarios PRIVATE topomgr::mpi nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_options(mpi-scenarios PRIVATE -O0)
set_target_properties(mpi-scenarios PROPERTIES ENABLE_EXPORTS ON)
topomgr_target_defaults(mpi-scenarios)

# Programs that know nothing of topomgr.
foreach(source ../testbed/reorder-probe.c ../testbed/halo.c ../testbed/alltoall.c
               ../benchmarks/small_sends.c borrowed-ranks.c corner-cases.c every-call.c every-send.c lives.c
               many-graphs.c neighbours.c session.c)
    cmake_path(GET source STEM name)
    add_executable(plain-${name} ${source})
    target_link_libraries(plain-${name} PRIVATE MPI::MPI_C Threads::Threads)
endforeach()

add_executable(charm-live charm-live.c)
target_link_libraries(charm-live PRIVATE topomgr::charm topomgr::mpi MPI::MPI_C)

add_executable(mpi-refusals refusals.c)
target_link_libraries(mpi-refusals PRIVATE scarce-memory topomgr::mpi MPI::MPI_C)

add_library(other-mpi SHARED other-mpi.c)

topomgr_add_script_tests(mpi)
