! Each kind of argument that the module passes, on a ring of 8 nodes with 2 ranks each.
program module_test
    use topomgr
    implicit none
    type(c_ptr) :: options, job
    type(topomgr_shape) :: job_shape
    type(topomgr_location) :: at
    type(topomgr_link) :: links(4)
    character(:), allocatable :: text
    character(20) :: padded = "ppn"
    integer :: out(4), count

    call ok(topomgr_options_create(options))
    call ok(topomgr_options_set(options, "machine", "torus:8,bandwidth=7"))
    call ok(topomgr_options_set(options, padded, "2"))
    call ok(topomgr_job_describe(options, job))
    call topomgr_options_free(options)

    call ok(topomgr_job_shape(job, job_shape))
    if (job_shape%ranks /= 16 .or. job_shape%t_size /= 2) error stop "shape"
    call ok(topomgr_locate(job, 13, at))
    if (at%node /= 6 .or. at%t /= 1 .or. at%core /= -1) error stop "location"
    call ok(topomgr_host(job, 13, text))
    if (text /= "6" .or. len(text) /= 1) error stop "host"
    call ok(topomgr_caveats(job, text))
    if (len(text) /= 0) error stop "caveats"
    call ok(topomgr_ranks_within(job, 0, 1, capacity=0, count=count))
    if (count /= 6) error stop "count alone"
    call ok(topomgr_hops_from(job, 0, [8, 15, 4, 1], 4, out))
    if (any(out /= [4, 1, 2, 0])) error stop "hops"
    call ok(topomgr_route(job, 0, 6, links, 4, count))
    if (count /= 3 .or. abs(links(3)%bandwidth - 7d9) > 1) error stop "route"
    if (topomgr_hops(job, 0, 16, count) /= TOPOMGR_BAD_INPUT) error stop "status"
    if (topomgr_last_error() /= "there is no rank 16; the job has ranks 0..15") error stop "message"
    call topomgr_job_free(job)

contains

    subroutine ok(status)
        integer(c_int), intent(in) :: status
        if (status /= TOPOMGR_OK) error stop topomgr_last_error()
    end subroutine
end program
