add_executable(query-client client.cpp)
topomgr_target_defaults(query-client)
target_compile_options(query-client PRIVATE -O0)
target_link_libraries(query-client PRIVATE topomgr::query Threads::Threads)

topomgr_add_script_tests(query)
