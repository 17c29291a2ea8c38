option(TOPOMGR_WITH_SLURM "Build Slurm's plug-in if slurm/spank.h is found" ON)
if(TOPOMGR_WITH_SLURM)
    find_path(TOPOMGR_SLURM_INCLUDE_DIR slurm/spank.h)
endif()
if(NOT TOPOMGR_WITH_SLURM OR NOT TOPOMGR_SLURM_INCLUDE_DIR)
    message(STATUS "No slurm/spank.h: the Slurm plug-in is left out")
    return()
endif()

add_executable(topomgr-plan-task plan_task.cpp)
topomgr_target_defaults(topomgr-plan-task)
topomgr_optimise_lightly(topomgr-plan-task)
target_link_libraries(topomgr-plan-task PRIVATE topomgr::topomgr)
topomgr_install_helper(topomgr-plan-task)

# Plain C that links nothing of ours, as Slurm loads it into srun and into its daemons.
add_library(topomgr-spank MODULE spank.c)
topomgr_target_defaults(topomgr-spank)
file(RELATIVE_PATH to_helpers ${CMAKE_INSTALL_FULL_LIBDIR}/topomgr ${CMAKE_INSTALL_FULL_LIBEXECDIR}/topomgr)
target_compile_definitions(topomgr-spank PRIVATE _GNU_SOURCE TOPOMGR_PLANNER="${to_helpers}/topomgr-plan-task")
target_include_directories(topomgr-spank SYSTEM PRIVATE ${TOPOMGR_SLURM_INCLUDE_DIR})
target_link_libraries(topomgr-spank PRIVATE ${CMAKE_DL_LIBS})
# Slurm looks the plug-in's functions up by name. The build tree has the install's layout.
set_target_properties(topomgr-spank PROPERTIES PREFIX "" OUTPUT_NAME spank C_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${bin_to_lib}/topomgr)
add_dependencies(topomgr-spank topomgr-plan-task)
install(TARGETS topomgr-spank DESTINATION ${CMAKE_INSTALL_LIBDIR}/topomgr)
