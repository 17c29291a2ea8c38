add_executable(example-custom-mapper main.cpp)
topomgr_target_defaults(example-custom-mapper)
target_link_libraries(example-custom-mapper PRIVATE topomgr::topomgr)
add_test(NAME example.custom_mapper COMMAND example-custom-mapper)
