topomgr_add_unit_tests(mappers)
topomgr_add_script_tests(mappers)

option(TOPOMGR_PLAIN_THREADS "Map on plain threads instead of oneTBB's, for ThreadSanitizer" OFF)
if(TOPOMGR_PLAIN_THREADS)
    set_source_files_properties(${PROJECT_SOURCE_DIR}/mappers/base/thread_pool.cpp
                                TARGET_DIRECTORY topomgr-mappers PROPERTIES HEADER_FILE_ONLY ON)
    target_sources(topomgr-mappers PRIVATE plain_thread_pool.cpp)
else()
    # Only so that it is compiled and linted.
    add_library(plain-thread-pool OBJECT plain_thread_pool.cpp)
    topomgr_target_defaults(plain-thread-pool)
    target_include_directories(plain-thread-pool PRIVATE ${PROJECT_SOURCE_DIR})
endif()
