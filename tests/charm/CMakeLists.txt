add_executable(charm-answers answers.cpp)
set_target_properties(charm-answers PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_compile_options(charm-answers PRIVATE -O0 -Wall -Wextra -Wpedantic)
target_link_libraries(charm-answers PRIVATE topomgr::charm)

add_executable(charm-refusals refusals.c)
target_link_libraries(charm-refusals PRIVATE scarce-memory topomgr::charm)

add_executable(charm-partitioned partitioned.cpp)
set_target_properties(charm-partitioned PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_compile_options(charm-partitioned PRIVATE -O0 -Wall -Wextra -Wpedantic)
target_include_directories(charm-partitioned PRIVATE converse)
target_link_libraries(charm-partitioned PRIVATE topomgr::charm topomgr::c)

topomgr_add_script_tests(charm)
