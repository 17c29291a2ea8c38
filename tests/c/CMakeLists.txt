add_executable(c-interface-test c_interface_test.c)
set_target_properties(c-interface-test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(c-interface-test PRIVATE -Wall -Wextra -Wpedantic)
target_link_libraries(c-interface-test PRIVATE topomgr::c)
add_test(NAME c.interface COMMAND c-interface-test)

topomgr_add_script_tests(c)
