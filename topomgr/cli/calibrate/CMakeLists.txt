# The program that `topomgr calibrate` hands over to, so that the command itself links no MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 COMPONENTS CXX)
if(MPI_FOUND)
    add_executable(topomgr-calibrate main.cpp ping_pong.cpp ../../mpi/detail/communicator.cpp)
    topomgr_target_defaults(topomgr-calibrate)
    topomgr_compile_by_folder(topomgr-calibrate)
    topomgr_optimise_lightly(topomgr-calibrate)
    target_link_libraries(topomgr-calibrate PRIVATE topomgr-cli-parts MPI::MPI_CXX)

    # The command finds it by the same relative path before and after installing.
    set(folder ${CMAKE_INSTALL_FULL_LIBEXECDIR}/topomgr)
    file(RELATIVE_PATH bin_to_folder ${CMAKE_INSTALL_FULL_BINDIR} ${folder})
    file(RELATIVE_PATH folder_to_lib ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET topomgr-calibrate PROPERTY
                 RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${bin_to_folder})
    set_property(TARGET topomgr-calibrate APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${folder_to_lib}")
    install(TARGETS topomgr-calibrate DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/topomgr)
endif()
