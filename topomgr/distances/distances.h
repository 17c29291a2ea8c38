/* NUMA distances to accelerators, with the contract of OpenMP's omp_get_device_distances. */
#ifndef TOPOMGR_DISTANCES_H
#define TOPOMGR_DISTANCES_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The distance to a device whose place is unknown. */
#define TOPOMGR_UNKNOWN_DEVICE_DISTANCE 20
/* OpenMP's omp_default_device, with GCC's value. */
#define TOPOMGR_DEFAULT_DEVICE (-5)

/* Sets distances[i] to the distance from the calling thread's CPU to device devs[i]: 0 for the host (-1, or
 * the number of devices), -1 for any other number that is no device, and otherwise above 0. The first call
 * discovers the node; later ones only look up a table. If discovery fails, there are no devices. */
void topomgr_get_device_distances(int ndevs, const int* devs, int* distances);

/* The accelerators that this process sees. They are numbered as their runtimes show them, NVIDIA's first. */
int topomgr_get_num_devices(void);

/* Numbers the devices by a runtime's own list instead, for the whole process. An address reads
 * "0000:c1:00.0"; NULL or "" is a device without one. Returns 0, or -1 and changes nothing if one is bad. */
int topomgr_set_device_addresses(int count, const char* const* pci_addresses);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
