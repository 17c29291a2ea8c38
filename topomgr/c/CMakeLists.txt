# The query library has these too.
add_library(topomgr-c-queries OBJECT job.cpp queries.cpp)
topomgr_target_defaults(topomgr-c-queries)
topomgr_compile_by_folder(topomgr-c-queries)
target_include_directories(topomgr-c-queries PRIVATE ${PROJECT_SOURCE_DIR})

file(GLOB sources CONFIGURE_DEPENDS modelling/*.cpp)
add_library(topomgr-c SHARED ${sources} $<TARGET_OBJECTS:topomgr-c-queries>)
topomgr_target_defaults(topomgr-c)
topomgr_compile_by_folder(topomgr-c)
target_link_libraries(topomgr-c PUBLIC topomgr::topomgr)
topomgr_install_library(topomgr-c EXPORTS topomgr_* ${topomgr_cxx_functions})
topomgr_install_headers(topomgr/c)
topomgr_install_pkgconfig(topomgr-c "topomgr's C interface" REQUIRES topomgr)
