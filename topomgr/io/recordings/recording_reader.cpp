#include "topomgr/io/recordings/profiles.hpp"
#include "topomgr/io/recordings/recording_format.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/traffic/recording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topomgr {
namespace {
namespace words = recording_format;
using words::Act;
using words::Ending;

/// More ranks than this must have left their parts, so that memory follows the files' size.
constexpr int most_absent_ranks = 1 << 20;

/// By Ending.
constexpr std::array<const char*, 5> partial_causes{"", "a signal, such as that of a time limit, ended",
                                                    "MPI_Abort ended", "an exit before MPI_Finalize ended",
                                                    "the recorder ran out of memory on"};

/// "rank 3" or "5 ranks (0, 1, 2, ...)"
std::string some_ranks(const std::vector<int>& ranks) {
    constexpr std::size_t most_named = 3;
    return ranks.size() == 1
               ? fmt::format("rank {}", ranks[0])
               : fmt::format("{} ({}{})", counted(std::ssize(ranks), "rank"),
                             fmt::join(std::span(ranks).first(std::min(most_named, ranks.size())), ", "),
                             ranks.size() > most_named ? ", ..." : "");
}

template <std::size_t count>
int word_among(const LineReader& lines, std::string_view field,
               const std::array<std::string_view, count>& names) {
    const auto found = std::ranges::find(names, lower_case(field));
    if (found == names.end()) {
        lines.fail("expected one of {}, found {}", fmt::join(names, ", "), quoted(field));
    }
    return static_cast<int>(found - names.begin());
}

void require_fields(const LineReader& lines, std::size_t count) {
    if (lines.fields().size() != count) {
        lines.fail("expected {} fields, found {}", count, quoted(lines.line()));
    }
}

/// A rank writes its part again if it lives on after a signal, so the parts are found first and read second.
class RecordingReader {
public:
    void find_parts(const TextFile& file) {
        LineReader lines(file);
        std::optional<LineReader> start;
        while (lines.next_row()) {
            const std::string word = lower_case(lines.fields()[0]);
            if (word == words::name) {
                start = lines;
            } else if (!start) {
                lines.fail("expected a rank's part, which starts with '{}', found {}", words::name,
                           quoted(lines.line()));
            } else if (word == "end") {
                require_fields(lines, 2);
                add_part(*start, Ending(word_among(lines, lines.fields()[1], words::ending_names)));
                start.reset();
            }
        }
    }

    Profile read(const std::string& name) {
        if (parts_.empty()) {
            fail("{}: no rank wrote a whole part; was the disk full?", name);
        }
        if (ranks_ - std::ssize(parts_) > most_absent_ranks) {
            fail("{}: only {} of {} ranks left their parts", name, parts_.size(), ranks_);
        }
        Recording recording(ranks_, library_);
        for (const auto& [rank, part] : parts_) {
            read_part(rank, part.start, recording);
        }
        return {in_context(name, [&] { return recording.pattern(); }).of_run(run_), gaps()};
    }

private:
    struct Part {
        LineReader start;
        std::int64_t process;
        Ending ending;
    };

    void add_part(const LineReader& start, Ending ending) {
        const auto& fields = start.fields();
        if (const auto version = fields.size() > 1 ? start.whole_number(fields[1], "a version") : 1;
            version != words::version) {
            start.fail("this recording has version {}, but this topomgr reads version {}", version,
                       words::version);
        }
        require_fields(start, 6);
        const auto ranks =
            static_cast<int>(start.whole_number(fields[3], "the ranks' number", 1, limits::ranks));
        const auto rank = static_cast<int>(start.whole_number(fields[2], "a rank", 0, ranks - 1));
        const std::int64_t process = start.whole_number(fields[4], "a process's number");
        const auto earlier = parts_.find(rank);
        if ((!parts_.empty() && ranks != ranks_) ||
            (earlier != parts_.end() && earlier->second.process != process)) {
            start.fail(
                "this part is of another run than an earlier one; record each run in a folder of its own");
        }
        ranks_ = ranks;
        library_ = Library(word_among(start, fields[5], library_names));
        parts_.insert_or_assign(rank, Part{start, process, ending});
    }

    void read_part(int rank, LineReader lines, Recording& recording) {
        constexpr double nanosecond = 1e-9;
        RecordedRun own;
        while (lines.next_row() && lower_case(lines.fields()[0]) != "end") {
            const auto& fields = lines.fields();
            const std::string word = lower_case(fields[0]);
            if (word == "member") {
                require_fields(lines, 3);
                recording.add_member(lines.whole_number(fields[1], "a group"),
                                     int(lines.whole_number(fields[2], "an index", 0, ranks_ - 1)), rank);
            } else if (word == "time") {
                require_fields(lines, 4);
                const std::int64_t all = lines.whole_number(fields[2], "nanoseconds");
                const std::int64_t in_mpi = lines.whole_number(fields[3], "nanoseconds", 0, all);
                own.seconds += nanosecond * static_cast<double>(all);
                own.computing_seconds += nanosecond * static_cast<double>(all - in_mpi);
            } else {
                read_act(rank, lines, recording);
            }
        }
        run_ = {std::max(run_.seconds, own.seconds), std::max(run_.computing_seconds, own.computing_seconds)};
    }

    void read_act(int rank, const LineReader& lines, Recording& recording) const {
        const auto& fields = lines.fields();
        const Act act{static_cast<std::uint8_t>(word_among(lines, fields[0], words::act_names))};
        require_fields(lines, 5);
        const auto phase = static_cast<int>(lines.whole_number(fields[1], "a phase", 1, words::last_phase));
        const std::int64_t other = act <= Act::fetch ? lines.whole_number(fields[2], "a rank", 0, ranks_ - 1)
                                                     : lines.whole_number(fields[2], "a group");
        const Volume volume{lines.whole_number(fields[3], "a count", 1),
                            lines.whole_number(fields[4], "bytes")};
        try {
            if (act == Act::send) {
                recording.add_messages(phase, rank, int(other), volume);
            } else if (act == Act::fetch) {
                recording.add_messages(phase, int(other), rank, volume);
            } else if (act == Act::reduce) {
                recording.add_reductions(phase, other, rank, volume);
            } else {
                recording.add_calls(phase, Operation(word_among(lines, fields[0], operation_names)), other,
                                    rank, volume);
            }
        } catch (const InputError& error) {
            lines.fail("{}", error.what());
        }
    }

    [[nodiscard]] std::vector<std::string> gaps() const {
        std::vector<int> absent;
        std::map<Ending, std::vector<int>> unfinished;
        for (int rank = 0; rank < ranks_; ++rank) {
            if (const auto part = parts_.find(rank); part == parts_.end()) {
                absent.push_back(rank);
            } else if (part->second.ending != Ending::finished) {
                unfinished[part->second.ending].push_back(rank);
            }
        }
        std::vector<std::string> found;
        if (!absent.empty()) {
            found.push_back(
                fmt::format("the recording is partial: {} left nothing, having died, been killed or "
                            "been unable to write",
                            some_ranks(absent)));
        }
        for (const auto& [ending, ranks] : unfinished) {
            found.push_back(fmt::format("the recording is partial: {} {}", partial_causes[int(ending)],
                                        some_ranks(ranks)));
        }
        return found;
    }

    std::map<int, Part> parts_;
    int ranks_ = 0;
    Library library_ = Library::mpi;
    RecordedRun run_;
};
} // namespace

Profile read_recording(const std::vector<TextFile>& files) {
    RecordingReader reader;
    for (const TextFile& file : files) {
        reader.find_parts(file);
    }
    return reader.read(files.front().name());
}
} // namespace topomgr
