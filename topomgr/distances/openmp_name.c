/* omp_get_device_distances for compilers whose OpenMP runtime lacks it. */
#include "topomgr/distances/distances.h"

#include <stddef.h>

#pragma GCC visibility push(default)

/* Null in a program without an OpenMP runtime. */
extern int omp_get_num_devices(void) __attribute__((weak));
extern int omp_get_default_device(void) __attribute__((weak));

/* The program's own runtime decides how many devices there are, and so which number is the host's. */
void omp_get_device_distances(int ndevs, const int* devs, int* distances) {
    const int known = topomgr_get_num_devices();
    const int count = omp_get_num_devices != NULL ? omp_get_num_devices() : known;
    for (int i = 0; i < ndevs; ++i) {
        const int device = devs[i] == TOPOMGR_DEFAULT_DEVICE && omp_get_default_device != NULL
                               ? omp_get_default_device()
                               : devs[i];
        if (device >= count) {
            distances[i] = device == count ? 0 : -1;
        } else if (device >= known) {
            distances[i] = TOPOMGR_UNKNOWN_DEVICE_DISTANCE;
        } else {
            topomgr_get_device_distances(1, &device, &distances[i]);
        }
    }
}

/* The name that Fortran compilers give an external subroutine. */
void omp_get_device_distances_(const int* ndevs, const int* devs, int* distances) {
    omp_get_device_distances(*ndevs, devs, distances);
}

#pragma GCC visibility pop
