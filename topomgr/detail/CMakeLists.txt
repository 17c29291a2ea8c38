# Hidden visibility does not cover templates of the standard library, nor what other libraries' headers export.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(topomgr PRIVATE LINKER:--version-script=${exports})
set_property(TARGET topomgr APPEND PROPERTY LINK_DEPENDS ${exports})
