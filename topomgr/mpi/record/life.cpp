// When recording starts, pauses and ends.
#include "topomgr/mpi/interpose/interpose.hpp"
#include "topomgr/mpi/record/part_file.hpp"
#include "topomgr/mpi/record/phases.hpp"
#include "topomgr/mpi/record/world.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace topomgr::record {
namespace {
namespace fs = std::filesystem;
using interpose::say_once;
using interpose::setting;
using recording_format::Ending;

/// What schedulers, launchers and terminals end a job with.
constexpr std::array ending_signals{SIGTERM, SIGINT};

struct Request {
    fs::path folder;
    recording_format::Window window;
};

/// Never destroyed, as programs finalize MPI while exiting.
const PartFile* part_file = nullptr;
/// The process that has something to write, which a child that it forks has not.
std::atomic<pid_t> recording_process = 0;
std::array<struct sigaction, ending_signals.size()> programs_actions;

/// Empty, with the reason said, if nothing is to be recorded.
std::optional<Request> read_request() {
    const fs::path folder = setting(recording_format::folder_variable);
    const std::string_view span = setting(recording_format::window_variable);
    const auto window = recording_format::parse_window(span.empty() ? ":" : span);
    std::error_code absent;
    if (folder.empty()) {
        say_once({"nothing is recorded, since ", recording_format::folder_variable, " names no folder"});
    } else if (!window) {
        say_once({"nothing is recorded: ", recording_format::window_variable,
                  " is FROM:UNTIL in seconds, not '", span, "'"});
    } else if (fs::exists(folder / std::string("ranks-0").append(recording_format::extension), absent)) {
        say_once({"nothing is recorded, since ", folder.native(), " already holds a recording"});
    } else {
        return Request{fs::absolute(folder, absent), *window};
    }
    return std::nullopt;
}

void write_part(Ending ending) noexcept {
    // A handler must not wait for the writing that it has interrupted.
    sigset_t held, before;
    sigemptyset(&held);
    for (const int signal : ending_signals) {
        sigaddset(&held, signal);
    }
    pthread_sigmask(SIG_BLOCK, &held, &before);
    static std::atomic_flag is_writing;
    while (is_writing.test_and_set()) {
    }
    if (recording_process == getpid()) {
        part_file->write(ending);
        recording_process = ending == Ending::signalled ? getpid() : 0;
    }
    is_writing.clear();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

/// Then does what would have happened without us. A program that lives on writes its part again later.
void on_signal(int signal, siginfo_t* origin, void* context) {
    const int saved = errno;
    write_part(Ending::signalled);
    const struct sigaction& action = programs_actions[signal == ending_signals[0] ? 0 : 1];
    if (action.sa_handler == SIG_DFL) {
        // A launcher kills all ranks when the first has gone, so the others get time to write.
        const timespec grace{0, 300'000'000};
        nanosleep(&grace, nullptr);
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    } else if ((action.sa_flags & SA_SIGINFO) != 0) {
        action.sa_sigaction(signal, origin, context);
    } else {
        action.sa_handler(signal);
    }
    errno = saved;
}

void catch_signals() {
    for (std::size_t index = 0; index < ending_signals.size(); ++index) {
        sigaction(ending_signals[index], nullptr, &programs_actions[index]);
        if (struct sigaction own = programs_actions[index]; own.sa_handler != SIG_IGN) {
            own.sa_sigaction = on_signal;
            own.sa_flags |= SA_SIGINFO;
            sigaction(ending_signals[index], &own, nullptr);
        }
    }
}

[[gnu::destructor]] void on_exit_without_finalize() {
    if (recording_process == getpid()) {
        write_part(Ending::exited);
    }
}

const std::optional<Request>& own_request() {
    static const auto* const request = new std::optional<Request>(read_request());
    return *request;
}

void start_recording(const Request& request, std::uintptr_t owner, MPI_Group all) {
    open_world(owner, all);
    static std::once_flag once;
    std::call_once(once, [&] {
        int rank = 0, ranks = 0;
        PMPI_Group_rank(all, &rank);
        PMPI_Group_size(all, &ranks);
        part_file = new PartFile(request.folder, rank, ranks);
        phases.limit_to(request.window);
        catch_signals();
    });
    if (recording_process.exchange(getpid()) == 0) {
        phases.enter(1);
    }
}

/// `start` is MPI's own call, and world() then gives its owner and the group of all ranks.
int open_recording(const auto& start, const auto& world) {
    interpose::require_own_mpi();
    // Read before MPI starts, when no rank of this run can have written yet.
    const std::optional<Request>& request = own_request();
    const int status = start();
    if (status == MPI_SUCCESS && request) {
        const auto [owner, all] = world();
        if (all != MPI_GROUP_NULL) {
            start_recording(*request, owner, all);
        }
    }
    return status;
}

void close_recording(std::uintptr_t owner) {
    if (close_world(owner)) {
        phases.enter(0);
        write_part(Ending::finished);
    }
}

constexpr auto init = [](auto* next, auto... arguments) {
    return open_recording([&] { return next(arguments...); },
                          [] {
                              // Spawned processes have a world of their own, whose ranks are not the job's.
                              MPI_Comm parent = MPI_COMM_NULL;
                              MPI_Group all = MPI_GROUP_NULL;
                              PMPI_Comm_get_parent(&parent);
                              if (parent == MPI_COMM_NULL) {
                                  PMPI_Comm_group(MPI_COMM_WORLD, &all);
                              }
                              return std::pair(std::uintptr_t{0}, all);
                          });
};

constexpr auto finalize = [](auto* next) {
    close_recording(0);
    return next();
};

constexpr auto abort_job = [](auto* next, MPI_Comm comm, int code) {
    write_part(Ending::aborted);
    return next(comm, code);
};

#ifdef TOPOMGR_HAS_SESSIONS
constexpr auto init_session = [](auto* next, MPI_Info info, MPI_Errhandler handler, MPI_Session* session) {
    return open_recording([&] { return next(info, handler, session); },
                          [&] {
                              MPI_Group all = MPI_GROUP_NULL;
                              PMPI_Group_from_session_pset(*session, "mpi://WORLD", &all);
                              return std::pair(std::hash<MPI_Session>{}(*session), all);
                          });
};

constexpr auto finalize_session = [](auto* next, MPI_Session* session) {
    if (session != nullptr) {
        close_recording(std::hash<MPI_Session>{}(*session));
    }
    return next(session);
};
#endif

/// Other tools end a region with a negative level.
int control(int level, int (*next)(int, ...)) {
    if (recording_process != 0) {
        phases.enter(level < 0 ? 1 : std::min(level, recording_format::last_phase));
    }
    // Their further arguments are a region's name, which cannot be passed on.
    return next(level, "");
}
} // namespace
} // namespace topomgr::record

// clang-format off
TOPOMGR_INTERPOSE(Init, 2, topomgr::record::init)
TOPOMGR_INTERPOSE(Init_thread, 4, topomgr::record::init)
TOPOMGR_INTERPOSE(Finalize, 0, topomgr::record::finalize)
TOPOMGR_INTERPOSE(Abort, 2, topomgr::record::abort_job)
#ifdef TOPOMGR_HAS_SESSIONS
TOPOMGR_INTERPOSE(Session_init, 3, topomgr::record::init_session)
TOPOMGR_INTERPOSE(Session_finalize, 1, topomgr::record::finalize_session)
#endif

#define TOPOMGR_CONTROL(symbol)                                                                              \
    extern "C" TOPOMGR_API int symbol(const int level, ...) {                                                \
        static auto* const next = reinterpret_cast<decltype(symbol)*>(dlsym(RTLD_NEXT, #symbol));            \
        return topomgr::record::control(level, next);                                                        \
    }
TOPOMGR_CONTROL(MPI_Pcontrol)
TOPOMGR_CONTROL(PMPI_Pcontrol)
// clang-format on
