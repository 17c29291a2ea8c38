if(TARGET topomgr-spank)
    topomgr_add_script_tests(slurm)
endif()
