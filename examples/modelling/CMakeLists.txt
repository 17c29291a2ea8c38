foreach(example hypertransport_hop what_if)
    add_test(NAME example.${example} COMMAND ${TOPOMGR_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${example}.py)
    set_tests_properties(example.${example} PROPERTIES
        ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;MPLBACKEND=agg;PYTHONDONTWRITEBYTECODE=1")
endforeach()
set_tests_properties(example.hypertransport_hop PROPERTIES PASS_REGULAR_EXPRESSION "\n +8 +0 +1 +1 +1.426 +50 ")
