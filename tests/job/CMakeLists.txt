topomgr_add_unit_tests(job)
