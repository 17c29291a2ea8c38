/* Every call, from C, on a ring of 8 nodes with 2 ranks each. */
#include "expect.h"

#define HOLDS(array, ...) (memcmp(array, (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__})) == 0)

static int gather_one(const void* mine, void* all, const int* sizes, void* status) {
    memcpy(all, mine, sizes[0]);
    return *(int*)status;
}

static void places(const topomgr_job* job) {
    int out[8], count, extent, wraps;
    char text[8];
    topomgr_shape shape;
    topomgr_location at;
    EXPECT(!topomgr_job_shape(job, &shape) && shape.ranks == 16 && shape.nodes == 8 && shape.t_size == 2);
    EXPECT(!topomgr_axis(job, 0, &extent, &wraps) && extent == 8 && wraps);
    EXPECT(!topomgr_host(job, 13, text, sizeof text, &count) && strcmp(text, "6") == 0 && count == 2);
    EXPECT(!topomgr_locate(job, 13, &at) && at.node == 6 && at.t == 1 && at.package == 1 && at.core == 1);
    EXPECT(!topomgr_cpus(job, 13, out, 8, &count) && count == 1 && out[0] == 1);
    EXPECT(!topomgr_coordinates(job, 13, out, 8, &count) && count == 2 && HOLDS(out, 6, 1));
    EXPECT(!topomgr_rank_at(job, out, 2, &count) && count == 13);
    EXPECT(!topomgr_rank_at(job, (int[]){6, 2}, 2, &count) && count == -1);
    EXPECT(!topomgr_ranks_at(job, (int[]){3}, 1, out, 8, &count) && count == 2 && HOLDS(out, 6, 7));
    EXPECT(!topomgr_ranks_on(job, 4, out, 8, &count) && count == 2 && HOLDS(out, 8, 9));
    EXPECT(!topomgr_ranks_within(job, 0, 1, NULL, 0, &count) && count == 6);
    EXPECT(REFUSES(topomgr_ranks_within(job, 0, 1, out, 5, &count), "6 entries, but there is room for 5"));
    EXPECT(REFUSES(topomgr_axis(job, 1, &extent, &wraps), "no axis 1"));
}

static void distances(const topomgr_job* job) {
    const int ranks[4] = {8, 15, 4, 1};
    int out[4], starts[3], count;
    topomgr_link links[4];
    EXPECT(!topomgr_hops(job, 0, 13, out) && out[0] == 2);
    EXPECT(!topomgr_hops_between(job, ranks, ranks + 2, 2, out) && HOLDS(out, 2, 1));
    EXPECT(!topomgr_hops_from(job, 0, ranks, 4, out) && HOLDS(out, 4, 1, 2, 0));
    EXPECT(!topomgr_nearest(job, 0, ranks, 3, out) && out[0] == 1);
    EXPECT(!topomgr_order_by_distance(job, 0, ranks, 4, out) && HOLDS(out, 3, 1, 2, 0));
    EXPECT(!topomgr_route(job, 0, 6, links, 4, &count) && count == 3 && links[2].bandwidth == 7e9);
    EXPECT(!topomgr_group_of(job, 7, TOPOMGR_ROUTER, out) && out[0] == 3);
    EXPECT(!topomgr_compact_partitions(job, ranks, 4, 2, 0, out, starts) && HOLDS(out, 15, 1, 4, 8) &&
           HOLDS(starts, 0, 2, 4));
    EXPECT(!topomgr_spanning_tree(job, ranks, 4, 3, out) && HOLDS(out, -1, 8, 8, 8));
    EXPECT(!topomgr_ring_order(job, ranks, 4, out) && out[0] == 8 && out[2] == 1);
    EXPECT(REFUSES(topomgr_hops(job, 0, 16, out), "no rank 16"));
    EXPECT(REFUSES(topomgr_hops(NULL, 0, 1, out), "null"));
    EXPECT(REFUSES(topomgr_hops_from(job, 0, ranks, -1, out), "negative"));
    EXPECT(REFUSES(topomgr_group_of(job, 0, 9, out), "no level 9"));
}

int main(void) {
    topomgr_options* options;
    topomgr_job *job, *part;
    int slots[3], status = 0, count;
    char text[1000];
    EXPECT(!topomgr_options_create(&options) && !topomgr_options_set(options, "machine", "torus:0"));
    EXPECT(topomgr_job_describe(options, &job) == TOPOMGR_BAD_INPUT && job == NULL);
    EXPECT(REFUSES(topomgr_options_set(options, "colour", "red"), "'colour'"));
    topomgr_options_set(options, "machine", "torus:8,bandwidth=7");
    topomgr_options_set(options, "ppn", "2");
    topomgr_options_set(options, "node-layout", "pack:2 core:1 pu:1");
    EXPECT(!topomgr_job_describe(options, &job));
    places(job);
    distances(job);
    EXPECT(!topomgr_job_subset(job, (int[]){0, 8, 1}, 3, &part));
    topomgr_job_free(job);
    EXPECT(!topomgr_map_tasks(part, 3, 1, (int[]){0}, (int[]){1}, (int64_t[]){9}, TOPOMGR_EFFORT_DEFAULT,
                              slots) &&
           slots[2] == 1);
    topomgr_job_free(part);

    topomgr_options_set(options, "machine", "switch:");
    EXPECT(!topomgr_start_up(0, 1, gather_one, &status, options, &job));
    EXPECT(!topomgr_caveats(job, text, sizeof text, &count) && strstr(text, "one switch"));
    topomgr_job_free(job);
    status = 5;
    EXPECT(topomgr_start_up(0, 1, gather_one, &status, options, &job) == TOPOMGR_FAILED &&
           strstr(topomgr_last_error(), "status 5"));
    topomgr_options_free(options);
    return failures;
}
