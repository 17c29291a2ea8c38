/* Traffic, times and mapping from C, on a ring of 8 nodes whose links carry 1 GB/s and take 1 us. */
#include "expect.h"

#include <stdlib.h>

#define NEAR(value, expected) ((value) > 0.999 * (expected) && (value) < 1.001 * (expected))

static void set(topomgr_options* options, const char* name, const char* value) {
    EXPECT(!topomgr_options_set(options, name, value));
}

static void one_message(const topomgr_job* job) {
    topomgr_message message;
    topomgr_step steps[8];
    int count = 0, links = 0;
    EXPECT(!topomgr_path(job, "0", "host:3", 1000000, &message, steps, 8, &count) && message.hops == 3);
    EXPECT(NEAR(message.transfer, 1e-3) && NEAR(message.bandwidth, 1e9) && message.latency >= 2.999e-6);
    EXPECT(NEAR(message.seconds, message.overhead + message.latency + message.transfer));
    for (int step = 0; step < count; ++step) {
        links += strcmp(steps[step].kind, "link") == 0 && strcmp(steps[step].from, steps[step].to) != 0;
    }
    EXPECT(links == 3);
    EXPECT(REFUSES(topomgr_path(job, "0", "nowhere", 0, &message, NULL, 0, &count), "'nowhere'"));
    EXPECT(REFUSES(topomgr_path(job, "0", NULL, 0, &message, NULL, 0, &count), "null"));
}

/* Each task sends 1 MB to the third after it, so three messages share every forward link. As 3 and 8 have no
 * common factor, the tasks form one cycle, which fits the ring. */
static void mapping(const topomgr_job* job, topomgr_options* options, const char* file) {
    topomgr_traffic* traffic = NULL;
    topomgr_job* mapped = NULL;
    topomgr_score before, after;
    topomgr_verdict verdict;
    int slots[8] = {0}, count = 0, hops = 0;
    set(options, "pattern", "shift:8,by=3,bytes=1000000");
    set(options, "pin", "0=5");
    EXPECT(!topomgr_traffic_describe(options, &traffic) && !topomgr_evaluate(job, traffic, &before));
    EXPECT(before.hop_bytes == 24000000 && before.off_node_bytes == 8000000 &&
           before.max_link_load == 3000000);
    EXPECT(NEAR(before.congestion, 3e-3) && before.seconds > 3e-3 && before.seconds < 3.1e-3);

    EXPECT(!topomgr_map(job, traffic, options, "hostfile", &mapped) &&
           !topomgr_evaluate(mapped, traffic, &after));
    EXPECT(after.hop_bytes == 8000000 && after.seconds > 1e-3 && after.seconds < 1.1e-3);
    EXPECT(!topomgr_slots(mapped, slots, 8, &count) && count == 8 && slots[0] == 5);
    EXPECT(!topomgr_hops(mapped, 0, 3, &hops) && hops == 1);
    EXPECT(!topomgr_judge(job, mapped, traffic, &verdict) && verdict.worthwhile &&
           strlen(verdict.reason) > 0);
    EXPECT(verdict.seconds_before == before.seconds && verdict.least_seconds <= after.seconds);
    EXPECT(!topomgr_judge(job, job, traffic, &verdict) && !verdict.worthwhile);
    EXPECT(before.limited_by == TOPOMGR_LIMIT_LINK);

    EXPECT(!topomgr_write_placement(mapped, "hostfile", file));
    topomgr_job_free(mapped);
    set(options, "mapping", file);
    EXPECT(!topomgr_job_describe(options, &mapped) && !topomgr_evaluate(mapped, traffic, &after));
    EXPECT(after.hop_bytes == 8000000);
    topomgr_job_free(mapped);
    set(options, "mapping", "");
    remove(file);

    EXPECT(REFUSES(topomgr_map(job, traffic, NULL, "scroll", &mapped), "scroll") && mapped == NULL);
    EXPECT(REFUSES(topomgr_map(job, NULL, NULL, NULL, &mapped), "null"));
    set(options, "effort", "heroic");
    EXPECT(REFUSES(topomgr_map(job, traffic, options, NULL, &mapped), "heroic"));
    topomgr_traffic_free(traffic);
    EXPECT(REFUSES(topomgr_traffic_describe(NULL, &traffic), "--pattern") && traffic == NULL);
}

/* In each of two groups of 4, every task sends 1 kB to each of the 3 others. */
static void groups(const topomgr_job* job, topomgr_options* options) {
    topomgr_traffic* traffic = NULL;
    topomgr_score score;
    set(options, "pattern", "alltoall:4x2,bytes=1000,along=0");
    EXPECT(!topomgr_traffic_describe(options, &traffic) && !topomgr_evaluate(job, traffic, &score));
    EXPECT(score.off_node_bytes == 2 * 4 * 3 * 1000);
    topomgr_traffic_free(traffic);
}

/* It has no description of its own, as a live job has none, and keeps the model of the options. */
static void subset(const topomgr_job* job) {
    topomgr_job* pair = NULL;
    topomgr_traffic* traffic = NULL;
    topomgr_score score;
    EXPECT(!topomgr_job_subset(job, (int[]){1, 7}, 2, &pair));
    EXPECT(!topomgr_traffic_from_sends(2, 1, (int[]){0}, (int[]){1}, (int64_t[]){1000}, &traffic));
    EXPECT(!topomgr_evaluate(pair, traffic, &score) && score.hop_bytes == 2000 && score.seconds > 20e-6);
    topomgr_traffic_free(traffic);
    topomgr_job_free(pair);
}

/* Tasks i and i + 8 exchange, and would share a node if the format let them. */
static void whole_nodes(topomgr_options* options) {
    topomgr_job *job = NULL, *mapped = NULL;
    topomgr_traffic* traffic = NULL;
    int hops = -1;
    set(options, "ppn", "2");
    set(options, "pattern", "shift:16,by=8,bytes=1000000");
    EXPECT(!topomgr_job_describe(options, &job) && !topomgr_traffic_describe(options, &traffic));
    EXPECT(!topomgr_map(job, traffic, options, "nodes", &mapped));
    EXPECT(!topomgr_hops(mapped, 0, 1, &hops) && hops == 0 && !topomgr_hops(mapped, 0, 8, &hops) &&
           hops == 1);
    set(options, "ppn", "");
    topomgr_traffic_free(traffic);
    topomgr_job_free(mapped);
    topomgr_job_free(job);
}

static void devices(topomgr_options* options) {
    topomgr_job* job = NULL;
    topomgr_device found[2];
    int count = 0;
    set(options, "machine", "gemini:4x2x8");
    set(options, "node-layout", "xk7");
    set(options, "gpus-per-rank", "1");
    EXPECT(!topomgr_job_describe(options, &job) && !topomgr_devices(job, 3, found, 2, &count) && count >= 1);
    EXPECT(found[0].kind == TOPOMGR_GPU && strcmp(found[0].name, "gpu0") == 0);
    topomgr_job_free(job);
}

static void binding(void) {
    topomgr_options* options = NULL;
    EXPECT(!topomgr_options_create(&options));
    set(options, "cpu-list", "65535");
    EXPECT(topomgr_bind(options) != TOPOMGR_OK && getenv("TOPOMGR_BOUND_CPUS") == NULL);
    set(options, "cpu-list", "");
    EXPECT(!topomgr_bind(options) && getenv("TOPOMGR_BOUND_CPUS") != NULL);
    topomgr_options_free(options);
}

int main(void) {
    topomgr_options* options = NULL;
    topomgr_job* job = NULL;
    EXPECT(!topomgr_options_create(&options));
    set(options, "machine", "torus:8,bandwidth=1,latency=1000");
    set(options, "model", "overhead=20us");
    EXPECT(!topomgr_job_describe(options, &job));
    one_message(job);
    subset(job);
    groups(job, options);
    whole_nodes(options);
    mapping(job, options, "c-modelling.hostfile");
    devices(options);
    binding();
    topomgr_job_free(job);
    topomgr_options_free(options);
    return failures != 0;
}
