#include "topomgr/mpi/record/part_file.hpp"

#include "topomgr/mpi/interpose/interpose.hpp"
#include "topomgr/mpi/record/thread_log.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace topomgr::record {
namespace {
/// They take turns, each for a few milliseconds on a network's file system.
constexpr int ranks_in_a_file = 256;

#ifdef OPEN_MPI
constexpr std::string_view library = "openmpi";
#else
constexpr std::string_view library = "mpich";
#endif

/// Rows of words and numbers, in memory that does not come from malloc, which a signal may have interrupted.
class Rows {
public:
    Rows() = default;
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    ~Rows() { munmap(start_, room_); }

    void add(std::string_view words, std::initializer_list<std::int64_t> numbers = {}) {
        constexpr std::size_t longest_row = 256;
        if (!is_lost() && size_ + longest_row > room_) {
            void* const larger = mremap(start_, room_, 2 * room_, MREMAP_MAYMOVE);
            larger == MAP_FAILED ? void(munmap(start_, room_)) : void(room_ *= 2);
            start_ = larger;
        }
        if (!is_lost()) {
            char* const text = static_cast<char*>(start_);
            char* end = std::copy(words.begin(), words.end(), text + size_);
            for (const std::int64_t number : numbers) {
                *end++ = ' ';
                end = std::to_chars(end, text + room_, number).ptr;
            }
            *end++ = '\n';
            size_ = end - text;
        }
    }

    [[nodiscard]] bool is_lost() const { return start_ == MAP_FAILED; }
    [[nodiscard]] std::string_view text() const { return {static_cast<const char*>(start_), size_}; }

private:
    std::size_t size_ = 0;
    std::size_t room_ = 1 << 16;
    void* start_ = mmap(nullptr, room_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

void add_recorded(Rows& rows) {
    for (int phase = 1; phase <= recording_format::last_phase; ++phase) {
        Nanoseconds in_mpi = 0;
        thread_logs.for_each(
            [&](const ThreadLog& log) { in_mpi = std::max(in_mpi, log.time_in_mpi(phase)); });
        if (const Nanoseconds length = phases.length_of(phase); length > 0) {
            rows.add("time", {phase, length, std::min(in_mpi, length)});
        }
    }
    thread_logs.for_each([&](const ThreadLog& log) {
        log.tallies().for_each([&](const Tally& tally) {
            if (tally.count > 0) {
                rows.add(recording_format::act_names[int(tally.act)],
                         {tally.phase, tally.other, tally.count, tally.bytes});
            }
        });
    });
    memberships.for_each([&](const Membership& own) { rows.add("member", {own.group, own.index}); });
}

/// Returns 0 or the error. After an error the file is as it was.
int append(const std::string& path, std::string_view text) {
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0) {
        return errno;
    }
    // NFS needs the lock to append. Lustre may refuse it, but does not need it.
    struct flock whole {};
    whole.l_type = F_WRLCK;
    const bool is_locked = fcntl(file, F_SETLKW, &whole) == 0;
    const off_t before = lseek(file, 0, SEEK_END);
    int error = 0;
    while (!text.empty() && error == 0) {
        const ssize_t written = ::write(file, text.data(), text.size());
        written < 0 ? void(error = errno) : text.remove_prefix(written);
    }
    if (error != 0 && is_locked) {
        std::ignore = ftruncate(file, before);
    }
    return close(file) != 0 && error == 0 ? errno : error;
}
} // namespace

PartFile::PartFile(const std::filesystem::path& folder, int rank, int ranks)
    : path_(folder /
            ("ranks-" + std::to_string(rank - rank % ranks_in_a_file)).append(recording_format::extension)),
      heading_(recording_format::name), rank_(std::to_string(rank)) {
    for (const int number : {recording_format::version, rank, ranks, int{getpid()}}) {
        heading_ += ' ' + std::to_string(number);
    }
    (heading_ += ' ') += library;
    std::error_code told_when_writing;
    std::filesystem::create_directories(folder, told_when_writing);
}

void PartFile::write(recording_format::Ending ending) const noexcept {
    using recording_format::Ending;
    Rows rows;
    rows.add(heading_);
    add_recorded(rows);
    const std::string_view cause = recording_format::ending_names[int(
        ending == Ending::finished && is_starved ? Ending::starved : ending)];
    std::array<char, 32> last{"end "};
    cause.copy(&last[4], cause.size());
    rows.add(last.data());

    // A limit on the size of files must not end the program.
    struct sigaction ignored {
    }, before{};
    ignored.sa_handler = SIG_IGN;
    sigaction(SIGXFSZ, &ignored, &before);
    const int error = rows.is_lost() ? ENOMEM : append(path_, rows.text());
    sigaction(SIGXFSZ, &before, nullptr);
    if (error != 0) {
        interpose::say({"rank ", rank_, " cannot write its traffic to ", path_, ": ", std::strerror(error)});
    }
}
} // namespace topomgr::record
