! The interfaces of distances.h, which has their contracts. The module holds no code, so any compiler
! can build it from this file.
module topomgr_distances
    use, intrinsic :: iso_c_binding, only: c_int, c_ptr
    implicit none
    private
    public :: topomgr_get_device_distances, topomgr_get_num_devices, topomgr_set_device_addresses

    integer(c_int), parameter, public :: topomgr_unknown_device_distance = 20, topomgr_default_device = -5

    interface
        subroutine topomgr_get_device_distances(ndevs, devs, distances) bind(c)
            import :: c_int
            integer(c_int), value :: ndevs
            integer(c_int), intent(in) :: devs(*)
            integer(c_int), intent(out) :: distances(*)
        end subroutine

        integer(c_int) function topomgr_get_num_devices() bind(c)
            import :: c_int
        end function

        ! Each address is the c_loc() of a text that ends in c_null_char.
        integer(c_int) function topomgr_set_device_addresses(count, pci_addresses) bind(c)
            import :: c_int, c_ptr
            integer(c_int), value :: count
            type(c_ptr), intent(in) :: pci_addresses(*)
        end function
    end interface
end module
