file(GLOB charm_sources CONFIGURE_DEPENDS *.cpp)
add_library(topomgr-charm SHARED ${charm_sources})
topomgr_target_defaults(topomgr-charm)
# Private, so that the drop-in's users are not held to C++20.
target_link_libraries(topomgr-charm PRIVATE topomgr::c)
target_include_directories(topomgr-charm PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/topomgr/charm>)
topomgr_install_library(topomgr-charm)
topomgr_install_pkgconfig(topomgr-charm "topomgr behind Charm++'s TopoManager.h"
                          LIBS -ltopomgr-charm CFLAGS [[-I${includedir}/topomgr/charm]])
file(GLOB charm_headers CONFIGURE_DEPENDS *.h)
install(FILES ${charm_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/topomgr/charm)
