! Writes this rank's hops from rank 0 to the file FOLDER/RANK. It loads both the whole library and the query library.
program hops_from_the_first
    use topomgr_pmix
    implicit none
    type(c_ptr) :: job
    character(4096) :: folder
    integer :: rank, hops, unit

    if (topomgr_pmix_start_up(c_null_ptr, job, rank) /= TOPOMGR_OK) error stop topomgr_last_error()
    if (topomgr_hops(job, 0, rank, hops) /= TOPOMGR_OK) error stop topomgr_last_error()
    call get_command_argument(1, folder)
    open (newunit=unit, file=trim(folder)//"/"//achar(iachar("0") + rank))
    write (unit, "(i0)") hops
    call topomgr_job_free(job)
end program
