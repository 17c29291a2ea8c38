find_package(CLI11 2 REQUIRED)

# What the commands are made of. topomgr-calibrate takes what it needs too.
file(GLOB part_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER part_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(topomgr-cli-parts STATIC ${part_sources})
target_link_libraries(topomgr-cli-parts PUBLIC topomgr::topomgr fmt::fmt nlohmann_json::nlohmann_json
                      PRIVATE CLI11::CLI11)
target_compile_definitions(topomgr-cli-parts INTERFACE TOPOMGR_VERSION="${PROJECT_VERSION}"
                           PRIVATE TOPOMGR_LIBRARIES_FROM_BIN="${bin_to_lib}")

file(GLOB command_sources CONFIGURE_DEPENDS commands/*.cpp)
add_library(topomgr-commands OBJECT ${command_sources})
target_link_libraries(topomgr-commands PUBLIC topomgr-cli-parts)
file(RELATIVE_PATH bin_to_libexec ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR})
target_compile_definitions(topomgr-commands PRIVATE TOPOMGR_HELPERS_FROM_BIN="${bin_to_libexec}/topomgr")

add_executable(topomgr-cli main.cpp)
set_target_properties(topomgr-cli PROPERTIES OUTPUT_NAME topomgr EXPORT_NAME cli)
target_link_libraries(topomgr-cli PRIVATE topomgr-commands)
install(TARGETS topomgr-cli EXPORT topomgr-targets)

foreach(target topomgr-cli-parts topomgr-commands topomgr-cli)
    topomgr_target_defaults(${target})
    topomgr_compile_by_folder(${target})
    topomgr_optimise_lightly(${target})
endforeach()

add_subdirectory(calibrate)

# They are written by a program that has to run here.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    add_subdirectory(manual)
endif()
