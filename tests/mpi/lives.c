/* lives MODE: every rank sends the next one 1,000 bytes, and then lives or ends in some way. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int rank, size;
static volatile sig_atomic_t is_told;

static void pass_on(int bytes, int tag) {
    char data[1000] = {0};
    MPI_Sendrecv_replace(data, bytes, MPI_CHAR, (rank + 1) % size, tag, (rank + size - 1) % size, tag,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void* pass_on_often(void* tag) {
    for (int count = 0; count < 50; count++) {
        pass_on(10, *(int*)tag);
    }
    return NULL;
}

static void in_threads(void) {
    for (int wave = 0; wave < 2; wave++) {
        pthread_t threads[3];
        int tags[3] = {1, 2, 3};
        for (int index = 0; index < 3; index++) {
            pthread_create(&threads[index], NULL, pass_on_often, &tags[index]);
        }
        for (int index = 0; index < 3; index++) {
            pthread_join(threads[index], NULL);
        }
    }
}

static void note_signal(int number) {
    is_told = number;
}

int main(int argc, char** argv) {
#define IS(mode) (strcmp(argv[1], mode) == 0)
    int level;
    if (IS("survive")) {
        signal(SIGTERM, note_signal);
    }
    MPI_Init_thread(&argc, &argv, IS("threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    pass_on(1000, 0);
    MPI_Pcontrol(0);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    if (IS("threads")) {
        in_threads();
    } else if (IS("late")) {
        sleep(3);
        pass_on(500, 0);
    } else if (IS("survive")) {
        raise(SIGTERM);
        pass_on(is_told == SIGTERM ? 500 : 0, 0);
    } else if (IS("hang")) {
        FILE* processes = fopen("hanging", "a");
        fprintf(processes, "%d\n", getpid());
        fclose(processes);
        sleep(100);
    } else if (IS("die") && rank == 1) {
        raise(SIGKILL);
    } else if (IS("abort") && rank == 1) {
        MPI_Abort(MPI_COMM_WORLD, 7);
    } else if (IS("full")) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){20, 20});
    } else if (IS("shared")) {
        MPI_Comm node;
        MPI_Win window;
        char* base;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, node, &base, &window);
        MPI_Win_free(&window);
    }
    MPI_Finalize();
    return IS("full") ? 3 : 0;
}
