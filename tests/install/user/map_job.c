/* Prints the slot of each task of the README's halo exchange. */
#include <topomgr/c/topomgr.h>

#include <stdio.h>

enum { TASKS = 16 * 8 * 8, SENDS = 3 * TASKS };
static int from[SENDS], to[SENDS], slots[TASKS];
static int64_t bytes[SENDS];

int main(void) {
    const int strides[] = {1, 8, 64, TASKS};
    for (int send = 0; send < SENDS; ++send) {
        const int task = send / 3, stride = strides[send % 3], period = strides[send % 3 + 1];
        from[send] = task;
        to[send] = task - task % period + (task + stride) % period;
        bytes[send] = 1;
    }
    topomgr_job* job = NULL;
    if (topomgr_job_describe(NULL, &job) != TOPOMGR_OK ||
        topomgr_map_tasks(job, TASKS, SENDS, from, to, bytes, TOPOMGR_EFFORT_DEFAULT, slots) != TOPOMGR_OK) {
        fprintf(stderr, "%s\n", topomgr_last_error());
        return 1;
    }
    for (int task = 0; task < TASKS; ++task) {
        printf("%d\n", slots[task]);
    }
    topomgr_job_free(job);
    return 0;
}
