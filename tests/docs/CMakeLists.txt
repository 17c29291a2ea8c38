# The manual's programs are built as a user builds them, which an instrumented library does not allow.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    topomgr_add_script_tests(docs)
endif()
