topomgr_add_unit_tests(io)
