! Prints the slot of each task of the README's halo exchange.
program map_job
    use, intrinsic :: iso_c_binding
    use topomgr
    implicit none
    integer(c_int), parameter :: tasks = 16*8*8, strides(4) = [1, 8, 64, tasks]
    integer(c_int) :: from(3, tasks), to(3, tasks), slots(tasks), task, status
    integer(c_int64_t) :: bytes(3, tasks) = 1
    type(c_ptr) :: job

    do task = 0, tasks - 1
        from(:, task + 1) = task
        to(:, task + 1) = task - mod(task, strides(2:)) + mod(task + strides(:3), strides(2:))
    end do
    status = topomgr_job_describe(c_null_ptr, job)
    if (status == TOPOMGR_OK) status = topomgr_map_tasks(job, tasks, 3*tasks, from, to, bytes, &
                                                         TOPOMGR_EFFORT_DEFAULT, slots)
    if (status /= TOPOMGR_OK) error stop topomgr_last_error()
    print "(i0)", slots
    call topomgr_job_free(job)
end program
