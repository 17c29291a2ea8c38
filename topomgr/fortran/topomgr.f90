! The C interface for Fortran; topomgr/c/topomgr.h describes each call. Handles are type(c_ptr), functions
! return a status, and ranks and indices count from 0. Leave an optional argument out where C takes null.
module topomgr
    use, intrinsic :: iso_c_binding
    implicit none

    integer(c_int), parameter :: TOPOMGR_OK = 0, TOPOMGR_BAD_INPUT = 1, TOPOMGR_NO_MEMORY = 2, &
                                 TOPOMGR_FAILED = 3
    integer(c_int), parameter :: TOPOMGR_DIE = 0, TOPOMGR_PACKAGE = 1, TOPOMGR_NODE = 2, TOPOMGR_ROUTER = 3, &
                                 TOPOMGR_LEAF_SWITCH = 3, TOPOMGR_GROUP = 4
    integer(c_int), parameter :: TOPOMGR_EFFORT_FAST = 0, TOPOMGR_EFFORT_DEFAULT = 1, TOPOMGR_EFFORT_STRONG = 2
    integer(c_int), parameter :: TOPOMGR_GPU = 0, TOPOMGR_COPROCESSOR = 1, TOPOMGR_NIC = 2
    integer(c_int), parameter :: TOPOMGR_LIMIT_OVERHEAD = 0, TOPOMGR_LIMIT_LATENCY = 1, TOPOMGR_LIMIT_ADAPTER = 2, &
                                 TOPOMGR_LIMIT_LINK = 3, TOPOMGR_LIMIT_NODE = 4

    type, bind(c) :: topomgr_shape
        integer(c_int) :: ranks, nodes, axes, ranks_per_node, t_size
    end type

    type, bind(c) :: topomgr_location
        integer(c_int) :: node, port, t, package, numa, core
    end type

    type, bind(c) :: topomgr_link
        integer(c_int) :: id
        real(c_double) :: bandwidth, latency
    end type

    ! topomgr_text() makes a string of the characters in these.
    type, bind(c) :: topomgr_device
        integer(c_int) :: kind, numa, visible_as
        character(kind=c_char) :: id(64), name(64)
    end type

    type, bind(c) :: topomgr_step
        real(c_double) :: bandwidth, latency
        character(kind=c_char) :: kind(16), from(320), to(320)
    end type

    type, bind(c) :: topomgr_verdict
        real(c_double) :: seconds_before, seconds_after, least_seconds
        integer(c_int) :: worthwhile
        character(kind=c_char) :: reason(1024)
    end type

    type, bind(c) :: topomgr_message
        real(c_double) :: seconds, overhead, latency, transfer, bandwidth
        integer(c_int) :: hops
    end type

    type, bind(c) :: topomgr_score
        integer(c_int64_t) :: hop_bytes, off_node_bytes, max_link_load
        real(c_double) :: congestion, seconds
        integer(c_int) :: limited_by
    end type

    interface
        integer(c_int) function topomgr_options_create(options) bind(c)
            import
            type(c_ptr), intent(out) :: options
        end function

        integer(c_int) function topomgr_job_describe(options, job) bind(c)
            import
            type(c_ptr), value :: options
            type(c_ptr), intent(out) :: job
        end function

        integer(c_int) function topomgr_start_up(rank, size, all_gather, context, options, job) bind(c)
            import
            integer(c_int), value :: rank, size
            type(c_funptr), value :: all_gather
            type(c_ptr), value :: context, options
            type(c_ptr), intent(out) :: job
        end function

        integer(c_int) function topomgr_job_subset(job, ranks, count, subset) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), intent(in) :: ranks(*)
            integer(c_int), value :: count
            type(c_ptr), intent(out) :: subset
        end function

        integer(c_int) function topomgr_job_shape(job, shape) bind(c)
            import
            type(c_ptr), value :: job
            type(topomgr_shape), intent(out) :: shape
        end function

        integer(c_int) function topomgr_axis(job, axis, extent, wraps) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: axis
            integer(c_int), intent(out) :: extent, wraps
        end function

        integer(c_int) function topomgr_locate(job, rank, location) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: rank
            type(topomgr_location), intent(out) :: location
        end function

        integer(c_int) function topomgr_cpus(job, rank, out, capacity, count) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: rank, capacity
            integer(c_int), intent(out), optional :: out(*)
            integer(c_int), intent(out) :: count
        end function

        integer(c_int) function topomgr_coordinates(job, rank, out, capacity, count) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: rank, capacity
            integer(c_int), intent(out), optional :: out(*)
            integer(c_int), intent(out) :: count
        end function

        integer(c_int) function topomgr_rank_at(job, coordinates, length, rank) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), intent(in) :: coordinates(*)
            integer(c_int), value :: length
            integer(c_int), intent(out) :: rank
        end function

        integer(c_int) function topomgr_ranks_at(job, coordinates, length, out, capacity, count) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), intent(in) :: coordinates(*)
            integer(c_int), value :: length, capacity
            integer(c_int), intent(out), optional :: out(*)
            integer(c_int), intent(out) :: count
        end function

        integer(c_int) function topomgr_ranks_on(job, node, out, capacity, count) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: node, capacity
            integer(c_int), intent(out), optional :: out(*)
            integer(c_int), intent(out) :: count
        end function

        integer(c_int) function topomgr_ranks_within(job, rank, most_hops, out, capacity, count) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: rank, most_hops, capacity
            integer(c_int), intent(out), optional :: out(*)
            integer(c_int), intent(out) :: count
        end function

        integer(c_int) function topomgr_hops(job, a, b, hops) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: a, b
            integer(c_int), intent(out) :: hops
        end function

        integer(c_int) function topomgr_hops_between(job, a, b, length, hops) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), intent(in) :: a(*), b(*)
            integer(c_int), value :: length
            integer(c_int), intent(out) :: hops(*)
        end function

        integer(c_int) function topomgr_hops_from(job, from, to, length, hops) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: from, length
            integer(c_int), intent(in) :: to(*)
            integer(c_int), intent(out) :: hops(*)
        end function

        integer(c_int) function topomgr_nearest(job, from, candidates, length, index) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: from, length
            integer(c_int), intent(in) :: candidates(*)
            integer(c_int), intent(out) :: index
        end function

        integer(c_int) function topomgr_order_by_distance(job, from, candidates, length, indices) &
                bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: from, length
            integer(c_int), intent(in) :: candidates(*)
            integer(c_int), intent(out) :: indices(*)
        end function

        integer(c_int) function topomgr_route(job, from, to, out, capacity, count) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: from, to, capacity
            type(topomgr_link), intent(out), optional :: out(*)
            integer(c_int), intent(out) :: count
        end function

        integer(c_int) function topomgr_group_of(job, rank, level, group) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: rank, level
            integer(c_int), intent(out) :: group
        end function

        integer(c_int) function topomgr_compact_partitions(job, ranks, length, parts, whole_nodes, &
                ordered, starts) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), intent(in) :: ranks(*)
            integer(c_int), value :: length, parts, whole_nodes
            integer(c_int), intent(out) :: ordered(*), starts(*)
        end function

        integer(c_int) function topomgr_spanning_tree(job, ranks, length, fan_out, parents) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), intent(in) :: ranks(*)
            integer(c_int), value :: length, fan_out
            integer(c_int), intent(out) :: parents(*)
        end function

        integer(c_int) function topomgr_ring_order(job, ranks, length, ordered) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), intent(in) :: ranks(*)
            integer(c_int), value :: length
            integer(c_int), intent(out) :: ordered(*)
        end function

        integer(c_int) function topomgr_map_tasks(job, tasks, sends, from, to, bytes, effort, &
                slot_of_task) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: tasks, sends, effort
            integer(c_int), intent(in) :: from(*), to(*)
            integer(c_int64_t), intent(in) :: bytes(*)
            integer(c_int), intent(out) :: slot_of_task(*)
        end function

        integer(c_int) function topomgr_devices(job, rank, out, capacity, count) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), value :: rank, capacity
            type(topomgr_device), intent(out), optional :: out(*)
            integer(c_int), intent(out) :: count
        end function

        integer(c_int) function topomgr_bind(options) bind(c)
            import
            type(c_ptr), value :: options
        end function

        integer(c_int) function topomgr_traffic_describe(options, traffic) bind(c)
            import
            type(c_ptr), value :: options
            type(c_ptr), intent(out) :: traffic
        end function

        integer(c_int) function topomgr_traffic_from_sends(tasks, sends, from, to, bytes, traffic) bind(c)
            import
            integer(c_int), value :: tasks, sends
            integer(c_int), intent(in) :: from(*), to(*)
            integer(c_int64_t), intent(in) :: bytes(*)
            type(c_ptr), intent(out) :: traffic
        end function

        integer(c_int) function topomgr_evaluate(job, traffic, score) bind(c)
            import
            type(c_ptr), value :: job, traffic
            type(topomgr_score), intent(out) :: score
        end function

        integer(c_int) function topomgr_judge(job, mapped, traffic, verdict) bind(c)
            import
            type(c_ptr), value :: job, mapped, traffic
            type(topomgr_verdict), intent(out) :: verdict
        end function

        integer(c_int) function topomgr_slots(job, out, capacity, count) bind(c)
            import
            type(c_ptr), value :: job
            integer(c_int), intent(out), optional :: out(*)
            integer(c_int), value :: capacity
            integer(c_int), intent(out) :: count
        end function

        subroutine topomgr_traffic_free(traffic) bind(c)
            import
            type(c_ptr), value :: traffic
        end subroutine

        subroutine topomgr_options_free(options) bind(c)
            import
            type(c_ptr), value :: options
        end subroutine

        subroutine topomgr_job_free(job) bind(c)
            import
            type(c_ptr), value :: job
        end subroutine
    end interface

contains

    function topomgr_last_error() result(text)
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        interface
            type(c_ptr) function c_last_error() bind(c, name="topomgr_last_error")
                import
            end function

            integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
                import
                type(c_ptr), value :: text
            end function
        end interface
        call c_f_pointer(c_last_error(), letters, [c_strlen(c_last_error())])
        text = transfer(letters, repeat(" ", size(letters)))
    end function

    pure function topomgr_text(letters) result(text)
        character(kind=c_char), intent(in) :: letters(:)
        character(:), allocatable :: text
        text = transfer(letters, repeat(" ", size(letters)))//c_null_char
        text = text(:index(text, c_null_char) - 1)
    end function

    integer(c_int) function topomgr_options_set(options, name, value) result(status)
        type(c_ptr), intent(in) :: options
        character(*), intent(in) :: name, value
        interface
            integer(c_int) function c_options_set(options, name, value) bind(c, name="topomgr_options_set")
                import
                type(c_ptr), value :: options
                character(kind=c_char), intent(in) :: name(*), value(*)
            end function
        end interface
        status = c_options_set(options, trim(name)//c_null_char, trim(value)//c_null_char)
    end function

    integer(c_int) function topomgr_host(job, rank, text) result(status)
        type(c_ptr), intent(in) :: job
        integer(c_int), intent(in) :: rank
        character(:), allocatable, intent(out) :: text
        integer(c_int) :: count
        interface
            integer(c_int) function c_host(job, rank, out, capacity, count) bind(c, name="topomgr_host")
                import
                type(c_ptr), value :: job
                integer(c_int), value :: rank, capacity
                character(kind=c_char), intent(out), optional :: out(*)
                integer(c_int), intent(out) :: count
            end function
        end interface
        text = ""
        status = c_host(job, rank, capacity=0, count=count)
        if (status /= TOPOMGR_OK) return
        text = repeat(" ", count)
        status = c_host(job, rank, text, len(text), count)
        text = text(:count - 1)
    end function

    integer(c_int) function topomgr_caveats(job, text) result(status)
        type(c_ptr), intent(in) :: job
        character(:), allocatable, intent(out) :: text
        integer(c_int) :: count
        interface
            integer(c_int) function c_caveats(job, out, capacity, count) bind(c, name="topomgr_caveats")
                import
                type(c_ptr), value :: job
                character(kind=c_char), intent(out), optional :: out(*)
                integer(c_int), value :: capacity
                integer(c_int), intent(out) :: count
            end function
        end interface
        text = ""
        status = c_caveats(job, capacity=0, count=count)
        if (status /= TOPOMGR_OK) return
        text = repeat(" ", count)
        status = c_caveats(job, text, len(text), count)
        text = text(:count - 1)
    end function

    integer(c_int) function topomgr_path(job, from, to, bytes, message, out, capacity, count) result(status)
        type(c_ptr), intent(in) :: job
        character(*), intent(in) :: from, to
        integer(c_int64_t), intent(in) :: bytes
        type(topomgr_message), intent(out) :: message
        type(topomgr_step), intent(out), optional :: out(*)
        integer(c_int), intent(in) :: capacity
        integer(c_int), intent(out) :: count
        interface
            integer(c_int) function c_path(job, from, to, bytes, message, out, capacity, count) &
                    bind(c, name="topomgr_path")
                import
                type(c_ptr), value :: job
                character(kind=c_char), intent(in) :: from(*), to(*)
                integer(c_int64_t), value :: bytes
                type(topomgr_message), intent(out) :: message
                type(topomgr_step), intent(out), optional :: out(*)
                integer(c_int), value :: capacity
                integer(c_int), intent(out) :: count
            end function
        end interface
        status = c_path(job, trim(from)//c_null_char, trim(to)//c_null_char, bytes, message, out, capacity, count)
    end function

    integer(c_int) function topomgr_map(job, traffic, options, format, mapped) result(status)
        type(c_ptr), intent(in) :: job, traffic, options
        character(*), intent(in), optional :: format
        type(c_ptr), intent(out) :: mapped
        interface
            integer(c_int) function c_map(job, traffic, options, format, mapped) bind(c, name="topomgr_map")
                import
                type(c_ptr), value :: job, traffic, options
                character(kind=c_char), intent(in), optional :: format(*)
                type(c_ptr), intent(out) :: mapped
            end function
        end interface
        if (present(format)) then
            status = c_map(job, traffic, options, trim(format)//c_null_char, mapped)
        else
            status = c_map(job, traffic, options, mapped=mapped)
        end if
    end function

    integer(c_int) function topomgr_write_placement(job, format, path) result(status)
        type(c_ptr), intent(in) :: job
        character(*), intent(in) :: format, path
        interface
            integer(c_int) function c_write_placement(job, format, path) bind(c, name="topomgr_write_placement")
                import
                type(c_ptr), value :: job
                character(kind=c_char), intent(in) :: format(*), path(*)
            end function
        end interface
        status = c_write_placement(job, trim(format)//c_null_char, trim(path)//c_null_char)
    end function
end module
