# Somebody else's project. It enables only LANGUAGE, and builds SOURCE with topomgr's target COMPONENT.
cmake_minimum_required(VERSION 3.25)
project(user ${LANGUAGE})

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(topomgr GIT_REPOSITORY ${REPOSITORY} GIT_TAG HEAD ${FETCH_OPTIONS})
    FetchContent_MakeAvailable(topomgr)
else()
    find_package(topomgr REQUIRED COMPONENTS ${COMPONENT})
endif()

add_executable(user ${SOURCE})
target_link_libraries(user PRIVATE topomgr::${COMPONENT})
install(TARGETS user)
