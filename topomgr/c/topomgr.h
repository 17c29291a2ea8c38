/* The C interface. topomgr/topo_manager.hpp, groups.hpp and start_up.hpp give each call's full contract.
 *
 * Ranks, nodes, axes and indices count from 0. A call that returns a list takes `out` with room for
 * `capacity` entries, and sets `count` to the whole length; pass a null `out` to learn only that.
 *
 * No call throws, prints or aborts. A null pointer or a number out of range gives TOPOMGR_BAD_INPUT. */
#ifndef TOPOMGR_C_TOPOMGR_H
#define TOPOMGR_C_TOPOMGR_H
#include "topomgr/export.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum topomgr_status {
    TOPOMGR_OK = 0,
    TOPOMGR_BAD_INPUT = 1,
    TOPOMGR_NO_MEMORY = 2,
    TOPOMGR_FAILED = 3
} topomgr_status;

/* Why the calling thread's last failed call failed. Valid until its next one fails. */
TOPOMGR_API const char* topomgr_last_error(void);

/* The command's options for the job, the traffic and the search. Wherever a call takes them, null stands for
 * the TOPOMGR_ variables. */
typedef struct topomgr_options topomgr_options;
/* They start from the TOPOMGR_ variables. */
TOPOMGR_API topomgr_status topomgr_options_create(topomgr_options** options);
/* For example "machine", "torus:8x8x8", or "effort", "strong". An empty value takes the option back. */
TOPOMGR_API topomgr_status topomgr_options_set(topomgr_options* options, const char* name, const char* value);
TOPOMGR_API void topomgr_options_free(topomgr_options* options);

/* Queries on a job are local, and safe from any number of threads. */
typedef struct topomgr_job topomgr_job;
/* The job that the options describe. It does not communicate. The query library lacks it. */
TOPOMGR_API topomgr_status topomgr_job_describe(const topomgr_options* options, topomgr_job** job);

/* Collective: writes each rank's sizes[rank] bytes to `all`, one after the other. Returns 0 on success. */
typedef int (*topomgr_all_gather)(const void* mine, void* all, const int* sizes, void* context);
/* Collective: the live job. If one rank fails, all return the same status and message. */
TOPOMGR_API topomgr_status topomgr_start_up(int rank, int size, topomgr_all_gather all_gather, void* context,
                                            const topomgr_options* options, topomgr_job** job);
TOPOMGR_API topomgr_status topomgr_job_subset(const topomgr_job* job, const int* ranks, int count,
                                              topomgr_job** subset);
/* Local. Accepts null. */
TOPOMGR_API void topomgr_job_free(topomgr_job* job);

typedef struct topomgr_shape {
    int ranks, nodes, axes, ranks_per_node, t_size;
} topomgr_shape;
TOPOMGR_API topomgr_status topomgr_job_shape(const topomgr_job* job, topomgr_shape* shape);
TOPOMGR_API topomgr_status topomgr_axis(const topomgr_job* job, int axis, int* extent, int* wraps);
/* Text is a list of characters whose count includes the final 0. */
TOPOMGR_API topomgr_status topomgr_host(const topomgr_job* job, int rank, char* out, int capacity,
                                        int* count);
/* One sentence on each line; empty if there is nothing to say. */
TOPOMGR_API topomgr_status topomgr_caveats(const topomgr_job* job, char* out, int capacity, int* count);

/* The last three are those of the rank's first core, or -1 if the node's layout is not known. */
typedef struct topomgr_location {
    int node, port, t, package, numa, core;
} topomgr_location;
TOPOMGR_API topomgr_status topomgr_locate(const topomgr_job* job, int rank, topomgr_location* location);
/* The operating system's numbers. */
TOPOMGR_API topomgr_status topomgr_cpus(const topomgr_job* job, int rank, int* out, int capacity, int* count);
/* One for each axis, then T. */
TOPOMGR_API topomgr_status topomgr_coordinates(const topomgr_job* job, int rank, int* out, int capacity,
                                               int* count);
/* Gives -1 where the job has no rank. */
TOPOMGR_API topomgr_status topomgr_rank_at(const topomgr_job* job, const int* coordinates, int length,
                                           int* rank);
/* From coordinates without T. */
TOPOMGR_API topomgr_status topomgr_ranks_at(const topomgr_job* job, const int* coordinates, int length,
                                            int* out, int capacity, int* count);
TOPOMGR_API topomgr_status topomgr_ranks_on(const topomgr_job* job, int node, int* out, int capacity,
                                            int* count);
TOPOMGR_API topomgr_status topomgr_ranks_within(const topomgr_job* job, int rank, int most_hops, int* out,
                                                int capacity, int* count);

TOPOMGR_API topomgr_status topomgr_hops(const topomgr_job* job, int a, int b, int* hops);
TOPOMGR_API topomgr_status topomgr_hops_between(const topomgr_job* job, const int* a, const int* b,
                                                int length, int* hops);
TOPOMGR_API topomgr_status topomgr_hops_from(const topomgr_job* job, int from, const int* to, int length,
                                             int* hops);
TOPOMGR_API topomgr_status topomgr_nearest(const topomgr_job* job, int from, const int* candidates,
                                           int length, int* index);
TOPOMGR_API topomgr_status topomgr_order_by_distance(const topomgr_job* job, int from, const int* candidates,
                                                     int length, int* indices);
/* One direction of a connection, in bytes per second and seconds. */
typedef struct topomgr_link {
    int id;
    double bandwidth, latency;
} topomgr_link;
TOPOMGR_API topomgr_status topomgr_route(const topomgr_job* job, int from, int to, topomgr_link* out,
                                         int capacity, int* count);

enum {
    TOPOMGR_DIE = 0,
    TOPOMGR_PACKAGE = 1,
    TOPOMGR_NODE = 2,
    TOPOMGR_ROUTER = 3,
    TOPOMGR_LEAF_SWITCH = 3,
    TOPOMGR_GROUP = 4
};
/* Gives -1 for a rank that is bound across several. */
TOPOMGR_API topomgr_status topomgr_group_of(const topomgr_job* job, int rank, int level, int* group);
/* Part p is ordered[starts[p]] to ordered[starts[p + 1] - 1]; `starts` has parts + 1 entries. */
TOPOMGR_API topomgr_status topomgr_compact_partitions(const topomgr_job* job, const int* ranks, int length,
                                                      int parts, int whole_nodes, int* ordered, int* starts);
TOPOMGR_API topomgr_status topomgr_spanning_tree(const topomgr_job* job, const int* ranks, int length,
                                                 int fan_out, int* parents);
TOPOMGR_API topomgr_status topomgr_ring_order(const topomgr_job* job, const int* ranks, int length,
                                              int* ordered);

enum { TOPOMGR_GPU = 0, TOPOMGR_COPROCESSOR = 1, TOPOMGR_NIC = 2 };
/* `numa` is -1 if unknown. `visible_as` is its ordinal in its vendor's runtime, or -1. Text ends with a 0. */
typedef struct topomgr_device {
    int kind, numa, visible_as;
    char id[64], name[64];
} topomgr_device;
/* The rank's accelerators, then its NIC. */
TOPOMGR_API topomgr_status topomgr_devices(const topomgr_job* job, int rank, topomgr_device* out,
                                           int capacity, int* count);

/* The query library has none of the calls from here on. */

/* Gives the calling process its cores and variables, as apply_setup() in topomgr/rank_setup.hpp does. */
TOPOMGR_API topomgr_status topomgr_bind(const topomgr_options* options);

/* One message on an idle machine. `seconds` is the sum of the next three. */
typedef struct topomgr_message {
    double seconds, overhead, latency, transfer, bandwidth;
    int hops;
} topomgr_message;
/* The bandwidth and latency are 0 where none is known. */
typedef struct topomgr_step {
    double bandwidth, latency;
    char kind[16], from[320], to[320];
} topomgr_step;
/* The ends are those of `topomgr path`: "0", "5/gpu", "nid00012/mlx5_0". */
TOPOMGR_API topomgr_status topomgr_path(const topomgr_job* job, const char* from, const char* to,
                                        int64_t bytes, topomgr_message* message, topomgr_step* out,
                                        int capacity, int* count);

/* Immutable, so threads may share it. */
typedef struct topomgr_traffic topomgr_traffic;
/* From the option "pattern", "stencil" or "graph", and those that go with it. */
TOPOMGR_API topomgr_status topomgr_traffic_describe(const topomgr_options* options,
                                                    topomgr_traffic** traffic);
/* Task from[i] sends bytes[i] to task to[i]. */
TOPOMGR_API topomgr_status topomgr_traffic_from_sends(int tasks, int sends, const int* from, const int* to,
                                                      const int64_t* bytes, topomgr_traffic** traffic);
/* Accepts null. */
TOPOMGR_API void topomgr_traffic_free(topomgr_traffic* traffic);

enum {
    TOPOMGR_LIMIT_OVERHEAD = 0,
    TOPOMGR_LIMIT_LATENCY = 1,
    TOPOMGR_LIMIT_ADAPTER = 2,
    TOPOMGR_LIMIT_LINK = 3,
    TOPOMGR_LIMIT_NODE = 4
};
/* The figures of `topomgr eval`. */
typedef struct topomgr_score {
    int64_t hop_bytes, off_node_bytes, max_link_load;
    double congestion, seconds;
    int limited_by;
} topomgr_score;
TOPOMGR_API topomgr_status topomgr_evaluate(const topomgr_job* job, const topomgr_traffic* traffic,
                                            topomgr_score* score);
/* The job with a better placement, in which rank i is task i, by the search options. If a `format` is given,
 * the search keeps to what such a file can say. */
TOPOMGR_API topomgr_status topomgr_map(const topomgr_job* job, const topomgr_traffic* traffic,
                                       const topomgr_options* options, const char* format,
                                       topomgr_job** mapped);
/* No placement on these nodes takes less than `least_seconds`. */
typedef struct topomgr_verdict {
    double seconds_before, seconds_after, least_seconds;
    int worthwhile;
    char reason[1024];
} topomgr_verdict;
/* Whether the placement of `mapped` is worth having in place of that of `job`, as `topomgr map` says it. */
TOPOMGR_API topomgr_status topomgr_judge(const topomgr_job* job, const topomgr_job* mapped,
                                         const topomgr_traffic* traffic, topomgr_verdict* verdict);
/* Each rank's slot, which in a live job is the rank that runs there now. */
TOPOMGR_API topomgr_status topomgr_slots(const topomgr_job* job, int* out, int capacity, int* count);
/* Writes the file of `topomgr map --format FORMAT -o PATH`. */
TOPOMGR_API topomgr_status topomgr_write_placement(const topomgr_job* job, const char* format,
                                                   const char* path);

enum { TOPOMGR_EFFORT_FAST = 0, TOPOMGR_EFFORT_DEFAULT = 1, TOPOMGR_EFFORT_STRONG = 2 };
/* topomgr_traffic_from_sends(), topomgr_map() for hop-bytes and topomgr_slots() in one call. */
TOPOMGR_API topomgr_status topomgr_map_tasks(const topomgr_job* job, int tasks, int sends, const int* from,
                                             const int* to, const int64_t* bytes, int effort,
                                             int* slot_of_task);

#ifdef __cplusplus
}
#endif
#endif
