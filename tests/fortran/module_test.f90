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
    call check_modelling()

contains

    ! Each of 8 tasks on a ring sends to the third after it, which makes one cycle.
    subroutine check_modelling()
        type(c_ptr) :: traffic, mapped
        type(topomgr_score) :: score
        type(topomgr_verdict) :: verdict
        type(topomgr_message) :: message
        type(topomgr_step) :: steps(12)
        type(topomgr_device) :: devices(2)
        integer :: slots(8), step, unit

        call ok(topomgr_options_create(options))
        call ok(topomgr_options_set(options, "machine", "torus:8,bandwidth=1"))
        call ok(topomgr_options_set(options, "pattern", "shift:8,by=3,bytes=1000000"))
        call ok(topomgr_options_set(options, "pin", "0=5"))
        call ok(topomgr_job_describe(options, job))
        call ok(topomgr_traffic_describe(options, traffic))
        call ok(topomgr_evaluate(job, traffic, score))
        if (score%hop_bytes /= 24000000 .or. abs(score%seconds - 3d-3) > 1d-4) error stop "score"
        call ok(topomgr_map(job, traffic, options, mapped=mapped))
        call ok(topomgr_slots(mapped, slots, 8, count))
        if (slots(1) /= 5 .or. abs(slots(4) - 5) /= 1) error stop "slots"
        call ok(topomgr_judge(job, mapped, traffic, verdict))
        if (verdict%worthwhile /= 1 .or. abs(verdict%seconds_after - 1d-3) > 1d-4) error stop "verdict"
        if (len(topomgr_text(verdict%reason)) == 0 .or. score%limited_by /= TOPOMGR_LIMIT_LINK) error stop "reason"
        call topomgr_job_free(mapped)
        call ok(topomgr_map(job, traffic, options, "hostfile  ", mapped))
        call ok(topomgr_write_placement(mapped, "slots", "fortran.slots  "))
        open (newunit=unit, file="fortran.slots", status="old")
        close (unit, status="delete")
        call topomgr_traffic_free(traffic)

        call ok(topomgr_traffic_from_sends(8, 1, [0], [3], [7_c_int64_t], traffic))
        call ok(topomgr_evaluate(mapped, traffic, score))
        if (score%hop_bytes /= 7) error stop "sends"
        call ok(topomgr_path(job, "0", "2", 1000_c_int64_t, message, steps, 12, count))
        if (message%hops /= 2 .or. abs(message%transfer - 1d-6) > 1d-9) error stop "message"
        if (.not. any([(topomgr_text(steps(step)%kind) == "link", step=1, count)])) error stop "steps"
        call topomgr_traffic_free(traffic)
        call topomgr_job_free(mapped)
        call topomgr_job_free(job)

        call ok(topomgr_options_set(options, "node-layout", "xk7"))
        call ok(topomgr_options_set(options, "gpus-per-rank", "1"))
        call ok(topomgr_job_describe(options, job))
        call ok(topomgr_devices(job, 0, devices, 2, count))
        if (devices(1)%kind /= TOPOMGR_GPU .or. topomgr_text(devices(1)%name) /= "gpu0") error stop "devices"
        call ok(topomgr_options_set(options, "cpu-list", "99"))
        if (topomgr_bind(options) /= TOPOMGR_BAD_INPUT) error stop "bind"
        call topomgr_job_free(job)
        call topomgr_options_free(options)
    end subroutine

    subroutine ok(status)
        integer(c_int), intent(in) :: status
        if (status /= TOPOMGR_OK) error stop topomgr_last_error()
    end subroutine
end program
