topomgr_add_script_tests(install)

# The tests compile these against an install. This target only tells the linters how.
add_library(install-users OBJECT EXCLUDE_FROM_ALL user/map_job.cpp user/map_job.c user/score_job.cpp)
target_link_libraries(install-users PRIVATE topomgr::c topomgr::charm)
if(TARGET topomgr::mpi)
    find_package(MPI REQUIRED COMPONENTS C)
    target_sources(install-users PRIVATE user/reorder_ring.c)
    target_link_libraries(install-users PRIVATE topomgr::mpi)
endif()
