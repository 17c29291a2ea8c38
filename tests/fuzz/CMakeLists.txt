option(TOPOMGR_FUZZ "Build the fuzzer, which needs clang" OFF)

file(GLOB parser_sources CONFIGURE_DEPENDS *_parsers.cpp)
add_library(fuzz-parsers OBJECT fuzzer.cpp ${parser_sources})
topomgr_target_defaults(fuzz-parsers)
target_link_libraries(fuzz-parsers PRIVATE topomgr-objects)

topomgr_add_unit_tests(fuzz)
target_link_libraries(fuzz-tests PRIVATE fuzz-parsers)

if(TOPOMGR_FUZZ)
    # The mappers parse nothing, and tracing their loops would only slow their tests.
    set_property(TARGET topomgr-core topomgr-setup APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzz-parsers topomgr-objects)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
