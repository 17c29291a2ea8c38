if(NOT TARGET topomgr-pmix)
    return()
endif()
add_executable(pmix-answers answers.c)
target_link_libraries(pmix-answers PRIVATE topomgr::pmix)

if(TARGET topomgr-mpi)
    find_package(MPI REQUIRED COMPONENTS C)
    add_executable(pmix-answers-by-mpi answers.c)
    target_compile_definitions(pmix-answers-by-mpi PRIVATE BY_MPI)
    target_link_libraries(pmix-answers-by-mpi PRIVATE topomgr::mpi MPI::MPI_C)
endif()

topomgr_add_script_tests(pmix)
