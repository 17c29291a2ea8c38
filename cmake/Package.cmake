# The CMake package that find_package(topomgr) loads.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/topomgr)
install(EXPORT topomgr-targets NAMESPACE topomgr:: DESTINATION ${package_dir})
configure_package_config_file(cmake/topomgr-config.cmake.in topomgr-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(topomgr-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/topomgr-config.cmake ${PROJECT_BINARY_DIR}/topomgr-config-version.cmake
        DESTINATION ${package_dir})
