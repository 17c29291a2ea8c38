# cpack runs this on the staged files. Debian wants manual pages compressed, and a copyright file that points to
# the system's copy of the licence.
if(NOT CPACK_GENERATOR STREQUAL DEB)
    return()
endif()

set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
file(GLOB_RECURSE pages ${share}/man/*)
foreach(page IN LISTS pages)
    execute_process(COMMAND gzip -9 --no-name ${page} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
file(COPY ${CMAKE_CURRENT_LIST_DIR}/copyright DESTINATION ${share}/doc/topomgr NO_SOURCE_PERMISSIONS)
file(REMOVE ${share}/doc/topomgr/LICENSE)
