! As print_distances.c.
program print_distances
    use topomgr_distances
    implicit none
    external :: omp_get_device_distances
    integer, allocatable :: devs(:), distances(:)
    integer :: i

    devs = [(i, i = -2, topomgr_get_num_devices() + 1)]
    allocate(distances(size(devs)))
    call topomgr_get_device_distances(size(devs), devs, distances)
    print '(*(i0, 1x))', distances
    distances = 99
    call omp_get_device_distances(size(devs), devs, distances)
    print '(*(i0, 1x))', distances
end program
