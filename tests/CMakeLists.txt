find_package(GTest REQUIRED CONFIG)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Debian's Python is the one with NumPy and pytest, even where another comes first on the PATH.
find_program(TOPOMGR_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
set(TOPOMGR_TEST_ENVIRONMENT
    TOPOMGR=$<TARGET_FILE:topomgr-cli> BUILD_DIR=${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=1)

add_library(test-support INTERFACE)
target_link_libraries(test-support INTERFACE GTest::gmock_main rapidcheck)
target_compile_definitions(test-support INTERFACE TOPOMGR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the library, and in the compiler.
target_compile_options(test-support INTERFACE -O0)

# topomgr_add_unit_tests(NAME): every *_test.cpp in and below this folder, in one program that sees the hidden
# symbols.
function(topomgr_add_unit_tests name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
    add_executable(${name}-tests ${sources})
    topomgr_target_defaults(${name}-tests)
    topomgr_compile_by_folder(${name}-tests)
    target_link_libraries(${name}-tests PRIVATE topomgr-objects test-support)
    gtest_discover_tests(${name}-tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# topomgr_add_script_tests(NAME): every test_*.py in and below this folder, each file a test of its own.
function(topomgr_add_script_tests name)
    file(GLOB_RECURSE scripts CONFIGURE_DEPENDS test_*.py)
    foreach(script IN LISTS scripts)
        cmake_path(GET script STEM stem)
        add_test(NAME ${name}.${stem} COMMAND ${TOPOMGR_TEST_PYTHON} -m pytest -q -rs -p no:cacheprovider ${script})
        set_tests_properties(${name}.${stem} PROPERTIES ENVIRONMENT "${TOPOMGR_TEST_ENVIRONMENT}")
    endforeach()
endfunction()

topomgr_add_subdirectories(.)
