! Start-up through PMIx; see topomgr/pmix/topomgr_pmix.h. Link topomgr-pmix too.
module topomgr_pmix
    use topomgr
    implicit none

    interface
        integer(c_int) function topomgr_pmix_start_up(options, job, rank) bind(c)
            import
            type(c_ptr), value :: options
            type(c_ptr), intent(out) :: job
            integer(c_int), intent(out) :: rank
        end function
    end interface
end module
