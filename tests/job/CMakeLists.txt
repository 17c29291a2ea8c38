topomgr_add_unit_tests(job)
topomgr_add_script_tests(job)
