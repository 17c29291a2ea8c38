# The library's own objects again, of which the linker keeps what exports.map reaches.
# Of a template that several hold it takes the first copy, so the small ones come first.
add_library(topomgr-query SHARED $<TARGET_OBJECTS:topomgr-c-queries>)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    # A sanitizer's list of globals reaches everything.
    target_link_libraries(topomgr-query PRIVATE $<BUILD_INTERFACE:topomgr-objects>)
else()
    target_sources(topomgr-query PRIVATE $<TARGET_OBJECTS:topomgr-setup> $<TARGET_OBJECTS:topomgr-core> left_out.cpp)
endif()
topomgr_target_defaults(topomgr-query)
target_compile_definitions(topomgr-query PRIVATE TOPOMGR_WHOLE_LIBRARY="$<TARGET_FILE_NAME:topomgr>")
target_compile_features(topomgr-query PUBLIC cxx_std_20)
target_include_directories(topomgr-query PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(topomgr-query PRIVATE
    fmt::fmt pugixml::pugixml Threads::Threads ZLIB::ZLIB PkgConfig::hwloc ${CMAKE_DL_LIBS})
target_link_options(topomgr-query PRIVATE LINKER:--gc-sections)
set_target_properties(topomgr-query PROPERTIES BUILD_RPATH $ORIGIN)
topomgr_install_library(topomgr-query EXPORTS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
topomgr_install_pkgconfig(topomgr-query "topomgr's start-up and queries alone, for C and C++" LIBS -ltopomgr-query)
