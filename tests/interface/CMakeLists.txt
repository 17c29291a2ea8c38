topomgr_add_script_tests(interface)

add_executable(describe-layout describe_layout.cpp)
topomgr_target_defaults(describe-layout)
target_compile_options(describe-layout PRIVATE -O0)
target_link_libraries(describe-layout PRIVATE topomgr::topomgr)
