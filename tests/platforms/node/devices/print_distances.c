/* print-distances [PCI_ADDRESS...]: the distances to devices -2 to n + 1, by our name and then by OpenMP's.
 * With DEFAULT set, only that to omp_default_device. */
#include "topomgr/distances/distances.h"

#include <stdio.h>
#include <stdlib.h>

void omp_get_device_distances(int ndevs, const int* devs, int* distances);

static void print(void (*get)(int, const int*, int*)) {
    const int first = getenv("DEFAULT") != NULL ? TOPOMGR_DEFAULT_DEVICE : -2;
    const int last = getenv("DEFAULT") != NULL ? first : topomgr_get_num_devices() + 1;
    for (int device = first; device <= last; ++device) {
        int distance = 0;
        get(1, &device, &distance);
        printf("%d ", distance);
    }
    printf("\n");
}

int main(int argc, char** argv) {
    if (argc > 1 && topomgr_set_device_addresses(argc - 1, (const char* const*)argv + 1) != 0) {
        return 1;
    }
    print(topomgr_get_device_distances);
    print(omp_get_device_distances);
    return 0;
}
