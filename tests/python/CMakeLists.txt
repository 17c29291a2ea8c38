topomgr_add_script_tests(python)

add_executable(batch-hops-timer batch_hops_timer.cpp)
topomgr_target_defaults(batch-hops-timer)
target_link_libraries(batch-hops-timer PRIVATE topomgr::topomgr)
