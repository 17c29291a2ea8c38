add_library(scarce-memory SHARED scarce_memory.cpp)

foreach(name interface modelling refusals)
    file(GLOB source *${name}_test.c)
    add_executable(c-${name}-test ${source})
    set_target_properties(c-${name}-test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
    target_compile_options(c-${name}-test PRIVATE -Wall -Wextra -Wpedantic)
    target_link_libraries(c-${name}-test PRIVATE scarce-memory topomgr::c)
    add_test(NAME c.${name} COMMAND c-${name}-test)
endforeach()

topomgr_add_script_tests(c)
