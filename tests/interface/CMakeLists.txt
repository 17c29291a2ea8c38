topomgr_add_script_tests(interface)

# So that the linters know how to compile it.
add_library(promised-calls OBJECT EXCLUDE_FROM_ALL promised/calls.cpp)
target_link_libraries(promised-calls PRIVATE topomgr::topomgr)

add_executable(describe-layout describe_layout.cpp)
topomgr_target_defaults(describe-layout)
target_compile_options(describe-layout PRIVATE -O0)
target_link_libraries(describe-layout PRIVATE topomgr::topomgr)
