# libtopomgr. Sources are found by globbing, so a new file needs no change here.

# topomgr_add_objects(TARGET folder...): the sources in and below the folders.
function(topomgr_add_objects target)
    list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    add_library(${target} OBJECT ${sources})
    topomgr_target_defaults(${target})
    topomgr_compile_by_folder(${target})
    target_link_libraries(${target} PRIVATE topomgr-dependencies)
    # The query library is linked from these too, and keeps only what it reaches.
    target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
    if(TOPOMGR_UNITY)
        target_precompile_headers(${target} PRIVATE cmake/precompiled.hpp)
    endif()
    target_sources(topomgr-objects INTERFACE $<TARGET_OBJECTS:${target}>)
endfunction()

add_library(topomgr-dependencies INTERFACE)
target_include_directories(topomgr-dependencies INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(topomgr-dependencies INTERFACE
    Boost::headers fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml TBB::tbb Threads::Threads
    $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> ZLIB::ZLIB PkgConfig::hwloc
    ${CMAKE_DL_LIBS})

if(otf2_FOUND)
    target_link_libraries(topomgr-dependencies INTERFACE PkgConfig::otf2)
    target_compile_definitions(topomgr-dependencies INTERFACE TOPOMGR_HAS_OTF2)
endif()

# The tests and the Python module link the objects directly, which gives them the hidden symbols too.
add_library(topomgr-objects INTERFACE)
target_link_libraries(topomgr-objects INTERFACE topomgr-dependencies)

topomgr_add_objects(topomgr-mappers mappers)
topomgr_add_objects(topomgr-core topomgr/support topomgr/model topomgr/traffic topomgr/queries topomgr/scoring
                    topomgr/io/text topomgr/io/graphs platforms/networks topomgr/distances)
# These run once for a job, and are most of the query library, so they are made small and not fast.
topomgr_add_objects(topomgr-setup topomgr/io/hosts topomgr/io/placements topomgr/io/models topomgr/io/exports
                    topomgr/io/recordings platforms/descriptions platforms/node platforms/discovery platforms/launch
                    topomgr/job topomgr/report)
topomgr_optimise(topomgr-setup -Os)

add_library(topomgr SHARED)
target_link_libraries(topomgr PRIVATE $<BUILD_INTERFACE:topomgr-objects>)
target_compile_features(topomgr PUBLIC cxx_std_20)
target_include_directories(topomgr PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
# _ZT marks type information and virtual tables.
topomgr_install_library(topomgr ABI 2 EXPORTS ${topomgr_cxx_functions} _ZT[ISV]N7topomgr* topomgr_*)
topomgr_install_headers(topomgr)
topomgr_install_headers(topomgr/io)
topomgr_install_pkgconfig(topomgr "${PROJECT_DESCRIPTION}" LIBS -ltopomgr-c -ltopomgr)
