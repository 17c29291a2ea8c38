pkg_check_modules(simgrid REQUIRED IMPORTED_TARGET simgrid)
add_executable(simgrid-oracle ../testbed/simgrid/oracle.cpp)
topomgr_target_defaults(simgrid-oracle)
target_compile_options(simgrid-oracle PRIVATE -O0)
target_link_libraries(simgrid-oracle PRIVATE PkgConfig::simgrid)

topomgr_add_script_tests(scoring)
