add_library(example-hyperx MODULE hyperx.cpp)
topomgr_target_defaults(example-hyperx)
target_link_libraries(example-hyperx PRIVATE topomgr::topomgr)
