/* Every call of the C interface with null pointers, extreme numbers and too little memory. */
#include "expect.h"
#include "scarce_memory.h"

#include <limits.h>

enum { CALLS = 27 };

/* One of each kind of argument. The defaults suit every call. */
typedef struct {
    const topomgr_job* job;
    topomgr_options* options;
    int rank, length;
    const int* list;
    void* out;
} Arguments;

enum { JOB = 1, OPTIONS = 2, RANK = 4, LENGTH = 8, LIST = 16, OUT = 32 };
/* nlohmann-json allocates in its destructors, so a call that uses it cannot survive every shortage. */
enum { JSON = 64 };

static int gather_one(const void* mine, void* all, const int* sizes, void* context) {
    memcpy(all, mine, sizes[0]);
    return context != NULL;
}

/* Frees what the call made. */
static topomgr_status freeing(topomgr_status status, topomgr_job** job) {
    topomgr_job_free(job != NULL ? *job : NULL);
    return status;
}

/* Makes a call, and says which arguments it `uses`. */
static topomgr_status call(int index, Arguments a, int* uses) {
    static const int64_t bytes[2] = {1, 1};
    int room[64];
    topomgr_link links[8];
    char text[64];
    topomgr_status status = TOPOMGR_FAILED;
#define CALL(used, ...)                                                                                      \
    if (index-- == 0) {                                                                                      \
        *uses = (used);                                                                                      \
        return __VA_ARGS__;                                                                                  \
    }
    CALL(OUT, status = topomgr_options_create(a.out),
         topomgr_options_free(a.out != NULL ? *(topomgr_options**)a.out : NULL), status)
    CALL(OPTIONS, topomgr_options_set(a.options, "machine", "switch:"))
    CALL(OUT, freeing(topomgr_job_describe(a.options, a.out), a.out))
    CALL(RANK | OUT | JSON, freeing(topomgr_start_up(a.rank, 1, gather_one, NULL, a.options, a.out), a.out))
    CALL(JOB | LIST | LENGTH | OUT, freeing(topomgr_job_subset(a.job, a.list, a.length, a.out), a.out))
    CALL(JOB | OUT, topomgr_job_shape(a.job, a.out))
    CALL(JOB | RANK | OUT, topomgr_axis(a.job, a.rank, a.out, a.out))
    CALL(JOB | RANK | OUT, topomgr_host(a.job, a.rank, text, sizeof text, a.out))
    CALL(JOB | OUT, topomgr_caveats(a.job, NULL, 0, a.out))
    CALL(JOB | RANK | OUT, topomgr_locate(a.job, a.rank, a.out))
    CALL(JOB | RANK | OUT, topomgr_cpus(a.job, a.rank, room, 64, a.out))
    CALL(JOB | RANK | LENGTH | OUT, topomgr_coordinates(a.job, a.rank, room, a.length, a.out))
    CALL(JOB | LENGTH | OUT, topomgr_rank_at(a.job, a.list, a.length, a.out))
    CALL(JOB | LENGTH | OUT, topomgr_ranks_at(a.job, a.list, a.length / 2, room, 64, a.out))
    CALL(JOB | RANK | OUT, topomgr_ranks_on(a.job, a.rank, room, 64, a.out))
    CALL(JOB | RANK | OUT, topomgr_ranks_within(a.job, a.rank, INT_MAX, room, 64, a.out))
    CALL(JOB | RANK | OUT, topomgr_hops(a.job, 1, a.rank, a.out))
    CALL(JOB | LIST | LENGTH | OUT, topomgr_hops_between(a.job, a.list, a.list, a.length, a.out))
    CALL(JOB | RANK | LIST | LENGTH | OUT, topomgr_hops_from(a.job, a.rank, a.list, a.length, a.out))
    CALL(JOB | RANK | LIST | LENGTH | OUT, topomgr_nearest(a.job, a.rank, a.list, a.length, a.out))
    CALL(JOB | RANK | LIST | LENGTH | OUT, topomgr_order_by_distance(a.job, a.rank, a.list, a.length, a.out))
    CALL(JOB | RANK | OUT, topomgr_route(a.job, 4, a.rank, links, 8, a.out))
    CALL(JOB | RANK | OUT, topomgr_group_of(a.job, a.rank, TOPOMGR_NODE, a.out))
    CALL(JOB | RANK | LIST | LENGTH | OUT,
         topomgr_compact_partitions(a.job, a.list, a.length, a.rank ? a.rank : 2, 1, a.out, room))
    CALL(JOB | LIST | LENGTH | OUT, topomgr_spanning_tree(a.job, a.list, a.length, INT_MAX, a.out))
    CALL(JOB | LIST | LENGTH | OUT, topomgr_ring_order(a.job, a.list, a.length, a.out))
    CALL(JOB | RANK | LIST | LENGTH | OUT,
         topomgr_map_tasks(a.job, a.rank ? a.rank : 8, a.length, a.list, (int[]){1, 2}, bytes,
                           TOPOMGR_EFFORT_FAST, a.out))
    *uses = 0;
    return status;
}

#define EXPECT_REFUSAL(kind, field, value)                                                                   \
    if (uses & (kind)) {                                                                                     \
        Arguments bad = good;                                                                                \
        bad.field = (value);                                                                                 \
        EXPECT(call(index, bad, &uses) == TOPOMGR_BAD_INPUT);                                                \
    }

static void check(int index, Arguments good, int uses) {
    const int below[2] = {0, INT_MIN}, above[2] = {0, INT_MAX};
    EXPECT_REFUSAL(JOB, job, NULL)
    EXPECT_REFUSAL(OPTIONS, options, NULL)
    EXPECT_REFUSAL(OUT, out, NULL)
    EXPECT_REFUSAL(LENGTH, length, INT_MIN)
    EXPECT_REFUSAL(RANK, rank, INT_MIN)
    EXPECT_REFUSAL(RANK, rank, INT_MAX)
    EXPECT_REFUSAL(LIST, list, NULL)
    EXPECT_REFUSAL(LIST, list, below)
    EXPECT_REFUSAL(LIST, list, above)
    for (long limit = 0; limit == 0 || !(uses & JSON); limit = next_allocation_limit(limit)) {
        limit_allocations(limit);
        const topomgr_status status = call(index, good, &uses);
        if (!lift_allocation_limit()) {
            EXPECT(status == TOPOMGR_OK);
            return;
        }
        /* Some algorithms of the standard library make do without their buffer. */
        EXPECT(status == TOPOMGR_OK ||
               (status == TOPOMGR_NO_MEMORY && strcmp(topomgr_last_error(), "out of memory") == 0));
    }
}

int main(void) {
    topomgr_options* options;
    topomgr_job* job;
    void* results[32];
    int index = 0, uses;
    EXPECT(!topomgr_options_create(&options) && !topomgr_options_set(options, "machine", "torus:8") &&
           !topomgr_options_set(options, "node-layout", "pack:2 core:1 pu:1") &&
           !topomgr_options_set(options, "ppn", "2") && !topomgr_job_describe(options, &job));
    EXPECT(REFUSES(topomgr_options_set(options, NULL, "2"), "null"));
    EXPECT(REFUSES(topomgr_options_set(options, "ppn", NULL), "null"));
    EXPECT(!topomgr_options_set(options, "hosts", "a,b") &&
           !topomgr_options_set(options, "machine", "switch:"));
    const Arguments good = {job, options, 0, 2, (const int[]){0, 5}, results};
    for (; call(index, good, &uses), uses != 0; index++) {
        const int before = failures;
        check(index, good, uses);
        if (failures > before) {
            printf("in call %d\n", index);
        }
    }
    EXPECT(index == CALLS);
    topomgr_job_free(job);
    topomgr_options_free(options);
    return failures != 0;
}
