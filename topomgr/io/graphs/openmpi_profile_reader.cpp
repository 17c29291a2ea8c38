#include "topomgr/io/graphs/graph_readers.hpp"
#include "topomgr/support/strings.hpp"

#include <map>

namespace topomgr {
namespace {
namespace fs = std::filesystem;

/// PREFIX.RANK.prof, perhaps with .gz after it.
struct ProfileName {
    std::string prefix;
    std::int64_t rank;
};

std::optional<ProfileName> parse_name(fs::path name) {
    if (name.extension() == ".gz") {
        name = name.stem();
    }
    const std::string number = name.stem().extension().string();
    const std::int64_t rank = number.empty() ? -1 : to_integer(number.substr(1)).value_or(-1);
    if (lower_case(name.extension().string()) != ".prof" || rank < 0) {
        return std::nullopt;
    }
    return ProfileName{name.stem().stem().string(), rank};
}

/// The files in rank order.
std::vector<fs::path> find_profiles(const fs::path& path) {
    std::error_code unreadable;
    const bool exists = fs::exists(path, unreadable);
    const bool is_folder = fs::is_directory(path, unreadable);
    const fs::path folder = is_folder ? path : path.has_parent_path() ? path.parent_path() : ".";
    std::optional<std::string> prefix;
    if (!is_folder) {
        const auto member = exists ? parse_name(path.filename()) : std::nullopt;
        prefix = member ? member->prefix : path.filename().string();
    }
    std::map<std::int64_t, fs::path> by_rank;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
        const auto name = parse_name(entry.path().filename());
        if (!name || (!is_folder && name->prefix != prefix && name->prefix + "." != prefix)) {
            continue;
        }
        if (is_folder && prefix && name->prefix != prefix) {
            fail("{}: profiles of two runs, {} and {}; name one by its prefix", path.string(),
                 quoted(std::min(*prefix, name->prefix)), quoted(std::max(*prefix, name->prefix)));
        }
        prefix = is_folder ? name->prefix : prefix;
        if (!by_rank.emplace(name->rank, entry.path()).second) {
            fail("{}: two profiles of rank {}", path.string(), name->rank);
        }
    }
    if (by_rank.empty()) {
        fail("{}: {}", path.string(),
             exists ? "expected Open MPI profiles, one per rank, named PREFIX.RANK.prof"
                    : "no such file, nor Open MPI profiles with that prefix");
    }
    std::vector<fs::path> files;
    for (const auto& [rank, file] : by_rank) {
        if (rank != std::ssize(files)) {
            fail("{}: the profile of rank {} is missing", path.string(), files.size());
        }
        files.push_back(file);
    }
    return files;
}
} // namespace

/// E is the application's own sends and I those inside collectives. S and R are one-sided transfers that the
/// rank sent and fetched. C and the rest describe the same collectives again.
void read_openmpi_profile(const TextFile& file, int rank, int ranks, std::vector<Edge>& sends,
                          std::vector<Edge>& counts) {
    LineReader lines(file);
    bool has_records = false;
    while (lines.next_row()) {
        has_records = true;
        const auto& fields = lines.fields();
        const std::string kind = lower_case(fields[0]);
        if (kind == "c" || kind == "d" || kind == "o2a" || kind == "a2o" || kind == "a2a") {
            continue;
        }
        if ((kind != "e" && kind != "i" && kind != "s" && kind != "r") || fields.size() < 7 ||
            lower_case(fields[4]) != "bytes") {
            lines.fail("expected a record such as 'E 0 1 4096 bytes 2 msgs sent', found {}",
                       quoted(lines.line()));
        }
        if (lines.whole_number(fields[1], "a rank") != rank) {
            lines.fail("a record of rank {} in the profile of rank {}", fields[1], rank);
        }
        const std::int64_t peer = lines.whole_number(fields[2], "a rank");
        if (peer >= ranks) {
            lines.fail("traffic with rank {}, but there are profiles of ranks 0..{} only", peer, ranks - 1);
        }
        Edge send{rank, static_cast<std::int32_t>(peer), lines.whole_number(fields[3], "a byte count")};
        if (kind == "r") {
            std::swap(send.from, send.to);
        }
        sends.push_back(send);
        counts.push_back({send.from, send.to, lines.whole_number(fields[5], "a count of messages")});
    }
    // Records alone, as grep leaves them, will do. Open MPI's own file has a heading for each section.
    const std::string text = lower_case(file.text());
    const bool has_headings = text.find("# point to point") != text.npos;
    if ((has_headings || !has_records) && text.find("# collectives") == text.npos) {
        lines.fail("the profile ends before its '# COLLECTIVES' section; is it cut short?");
    }
}

TaskGraph read_openmpi_profiles(const fs::path& path) {
    const std::vector<fs::path> files = find_profiles(path);
    const int ranks = static_cast<int>(files.size());
    std::vector<Edge> sends;
    std::vector<Edge> counts;
    for (int rank = 0; rank < ranks; ++rank) {
        read_openmpi_profile(TextFile(files[rank]), rank, ranks, sends, counts);
    }
    return in_context(path.string(),
                      [&] { return TaskGraph::from_sends(ranks, sends).with_message_counts(counts); });
}
} // namespace topomgr
