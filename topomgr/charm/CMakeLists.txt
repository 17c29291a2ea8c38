file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(topomgr-charm SHARED ${sources})
topomgr_target_defaults(topomgr-charm)
topomgr_compile_by_folder(topomgr-charm)
# Private, so that the drop-in's users are not held to C++20.
target_link_libraries(topomgr-charm PRIVATE topomgr::c)
target_include_directories(topomgr-charm PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/topomgr/charm>)
topomgr_install_library(topomgr-charm EXPORTS _ZN11TopoManager* _ZNK11TopoManager* TopoManager_* topomgr_charm_*
                        getNodeTopoTreeEdges getPETopoTreeEdges get_topo_tree_nbs partitionPEs _ZN7topomgr5charm*)
# The .hpp files here are the library's own.
file(GLOB headers CONFIGURE_DEPENDS *.h)
install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/topomgr/charm)
topomgr_install_pkgconfig(topomgr-charm "topomgr behind Charm++'s TopoManager.h"
                          LIBS -ltopomgr-charm CFLAGS [[-I${includedir}/topomgr/charm]])
