/* Slurm's plug-in. In each task, between Slurm's binding and the exec, it runs topomgr-plan-task as the user
 * and in the job's environment, and applies the answer. So no crash or hang of ours reaches the task, and no
 * hook ever reports failure, which would end the step. */
#include <slurm/spank.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

SPANK_PLUGIN(topomgr, 1)

enum { cpu_number_limit = 65536, most_planning_seconds = 30, plan_descriptor = 3 };
/* The batch script, the external step and their kind have ids from here on. */
static const uint32_t first_special_step = 0xfffffff0;

static enum { as_the_site_says, turned_on, turned_off } choice = as_the_site_says;
/* Shared by a node's tasks, so that only the first to fail explains. */
static atomic_flag* has_explained;

static int take_option(int value, const char* text, int remote) {
    (void)value, (void)remote;
    if (text == NULL || *text == '\0' || strcmp(text, "on") == 0) {
        choice = turned_on;
    } else if (strcmp(text, "off") == 0) {
        choice = turned_off;
    } else {
        slurm_error("--topomgr takes on or off; the TOPOMGR_ variables give its options");
        return -1;
    }
    return 0;
}

int slurm_spank_init(spank_t spank, int argc, char** argv) {
    (void)argc, (void)argv;
    enum { optional_argument = 2 };
    static struct spank_option option = {
        "topomgr",         "on|off", "Give each task its cores, GPUs and NIC, as topomgr bind does",
        optional_argument, 0,        take_option};
    spank_option_register(spank, &option);
    if (spank_remote(spank) == 1) {
        void* const shared =
            mmap(NULL, sizeof *has_explained, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        has_explained = shared != MAP_FAILED ? shared : NULL;
    }
    return 0;
}

/* Ranks would inherit what such a daemon is given for its whole node. */
static bool is_launchers_daemon(spank_t spank) {
    static const char* const daemons[] = {"orted", "prted", "hydra_pmi_proxy", "hydra_bstrap_proxy"};
    int count = 0;
    char** words = NULL;
    if (spank_get_item(spank, S_JOB_ARGV, &count, &words) != ESPANK_SUCCESS || count < 1) {
        return false;
    }
    for (size_t index = 0; index < sizeof daemons / sizeof *daemons; ++index) {
        if (strcmp(basename(words[0]), daemons[index]) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_wanted(spank_t spank, int argc, char** argv) {
    uint32_t step = first_special_step;
    spank_get_item(spank, S_JOB_STEPID, &step);
    bool is_default = false;
    for (int index = 0; index < argc; ++index) {
        is_default |= strcmp(argv[index], "default=on") == 0;
    }
    return step < first_special_step &&
           (choice == turned_on || (choice == as_the_site_says && is_default && !is_launchers_daemon(spank)));
}

/* Writes the first line of `cause`. */
static void explain(const char* cause) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    if (has_explained == NULL || !atomic_flag_test_and_set(has_explained)) {
        dprintf(STDERR_FILENO, "topomgr: keeping Slurm's binding on %s: %.*s\n", host,
                (int)strcspn(cause, "\n"), cause);
    }
}

/* The file's bytes and a final 0, for the caller to free; null on failure. */
static char* contents_of(int file, size_t* size) {
    struct stat status;
    char* const bytes = fstat(file, &status) == 0 ? calloc(status.st_size + 1, 1) : NULL;
    if (bytes == NULL || pread(file, bytes, status.st_size, 0) != status.st_size) {
        free(bytes);
        return NULL;
    }
    *size = status.st_size;
    return bytes;
}

static _Noreturn void become_planner(char** environment, pid_t launcher, int output, int errors) {
    char program[PATH_MAX] = "", launcher_text[16];
    Dl_info self;
    if (dladdr(&choice, &self) != 0 && realpath(self.dli_fname, program) != NULL) {
        char* const name = basename(program);
        snprintf(name, program + sizeof program - name, "%s", TOPOMGR_PLANNER);
    }
    snprintf(launcher_text, sizeof launcher_text, "%d", (int)launcher);
    /* The task's input and output are not ours to use. */
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    fcntl(dup2(output, plan_descriptor), F_SETFD, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    alarm(most_planning_seconds);
    execve(program, (char*[]){program, launcher_text, NULL}, environment);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", program, strerror(errno));
    _exit(1);
}

/* Null if the planner has written its plan to `output`; otherwise the cause. */
static const char* run_planner(spank_t spank, int output, int errors) {
    char** environment = NULL;
    if (spank_get_item(spank, S_JOB_ENV, &environment) != ESPANK_SUCCESS) {
        return "Slurm does not give the job's environment";
    }
    const pid_t launcher = getppid();
    const pid_t planner = output >= 0 && errors >= 0 ? fork() : -1;
    if (planner == 0) {
        become_planner(environment, launcher, output, errors);
    }
    int status = 0;
    pid_t ended = -1;
    while (planner > 0 && (ended = waitpid(planner, &status, 0)) < 0 && errno == EINTR) {
    }
    if (ended < 0) {
        return strerror(errno);
    }
    if (WIFSIGNALED(status)) {
        return WTERMSIG(status) == SIGALRM ? "finding the binding takes too long"
                                           : strsignal(WTERMSIG(status));
    }
    static char cause[1024];
    if (WEXITSTATUS(status) == 0) {
        return NULL;
    }
    return pread(errors, cause, sizeof cause - 1, 0) > 0 ? cause : "topomgr-plan-task failed";
}

static bool bind_to(const char* numbers) {
    cpu_set_t cpus[cpu_number_limit / CPU_SETSIZE];
    CPU_ZERO_S(sizeof cpus, cpus);
    for (char* end = NULL;; numbers = end) {
        const size_t cpu = strtoul(numbers, &end, 10);
        if (end == numbers) {
            return sched_setaffinity(0, sizeof cpus, cpus) == 0;
        }
        CPU_SET_S(cpu, sizeof cpus, cpus);
    }
}

/* See plan_task.cpp for the records. Gives null or the cause, as run_planner() does. */
static const char* apply_plan(spank_t spank, int output) {
    size_t size = 0;
    char* const plan = contents_of(output, &size);
    if (plan == NULL || !bind_to(plan)) {
        const char* const cause = strerror(errno);
        free(plan);
        return cause;
    }
    for (char *record = plan + strlen(plan) + 1, *next; record < plan + size; record = next) {
        next = record + strlen(record) + 1;
        char* const equals = strchr(record, '=');
        if (equals != NULL) {
            *equals = '\0';
            spank_setenv(spank, record, equals + 1, 1);
        } else {
            spank_unsetenv(spank, record);
        }
    }
    free(plan);
    return NULL;
}

int slurm_spank_task_init(spank_t spank, int argc, char** argv) {
    if (!is_wanted(spank, argc, argv)) {
        return 0;
    }
    const int output = memfd_create("topomgr-plan", MFD_CLOEXEC);
    const int errors = memfd_create("topomgr-errors", MFD_CLOEXEC);
    const char* cause = run_planner(spank, output, errors);
    if (cause != NULL || (cause = apply_plan(spank, output)) != NULL) {
        explain(cause);
    }
    close(output);
    close(errors);
    return 0;
}
