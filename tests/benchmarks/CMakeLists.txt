add_subdirectory(queries)
