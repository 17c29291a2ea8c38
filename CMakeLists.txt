cmake_minimum_required(VERSION 3.25)
project(topomgr VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Topology manager and task mapper for supercomputers")

option(TOPOMGR_BUILD_TESTS "Build the tests, benchmarks and examples" OFF)
option(TOPOMGR_BUILD_PYTHON "Build the Python package in <build>/python" ${TOPOMGR_BUILD_TESTS})
option(TOPOMGR_WERROR "Treat compiler warnings as errors" OFF)
if(NOT PROJECT_IS_TOP_LEVEL)
    option(TOPOMGR_INSTALL "Build all of topomgr, and install it with the parent project" OFF)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Targets.cmake)
include(cmake/Install.cmake)

find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.4)

# The tests link these objects directly, which gives them the hidden symbols too.
file(GLOB core_sources CONFIGURE_DEPENDS topomgr/*.cpp topomgr/detail/*.cpp)
file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS topomgr/io/*.cpp platforms/*.cpp mappers/*.cpp)
add_library(topomgr-objects OBJECT ${core_sources} ${module_sources})
topomgr_target_defaults(topomgr-objects)
target_include_directories(topomgr-objects PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(topomgr-objects PUBLIC
    Boost::headers fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml TBB::tbb Threads::Threads
    $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> ZLIB::ZLIB PkgConfig::hwloc
    ${CMAKE_DL_LIBS})

add_library(topomgr SHARED)
target_link_libraries(topomgr PRIVATE $<BUILD_INTERFACE:topomgr-objects>)
target_compile_features(topomgr PUBLIC cxx_std_20)
target_include_directories(topomgr PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
# _ZT marks type information and virtual tables.
topomgr_install_library(topomgr EXPORTS ${topomgr_cxx_functions} _ZT[ISV]N7topomgr* topomgr_*)
topomgr_install_headers(topomgr)
topomgr_install_headers(topomgr/io)
topomgr_install_pkgconfig(topomgr "${PROJECT_DESCRIPTION}" LIBS -ltopomgr-c -ltopomgr)

topomgr_add_subdirectories(topomgr)

topomgr_install_cmake_package()
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/topomgr)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/topomgr)
if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Archives.cmake)
endif()

if(TOPOMGR_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
    topomgr_add_subdirectories(examples)
endif()
