find_package(CLI11 2 REQUIRED)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(topomgr-cli ${cli_sources})
topomgr_target_defaults(topomgr-cli)
set_target_properties(topomgr-cli PROPERTIES OUTPUT_NAME topomgr EXPORT_NAME cli)
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_DEFINITIONS TOPOMGR_VERSION="${PROJECT_VERSION}")
target_link_libraries(topomgr-cli PRIVATE topomgr::topomgr CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
# Nothing here is hot, and these templates are slow to optimise.
target_compile_options(topomgr-cli PRIVATE -O1)
install(TARGETS topomgr-cli EXPORT topomgr-targets)
