topomgr_add_unit_tests(io)
topomgr_add_script_tests(io)
