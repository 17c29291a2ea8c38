// NCCL's log has a line for each rank that joins a communicator, and one for each of its calls:
//   HOST:PID:TID [DEVICE] NCCL INFO ncclCommInitRank comm 0x5 rank 0 nranks 8 cudaDev 0 ... - Init COMPLETE
//   HOST:PID:TID [DEVICE] NCCL INFO AllReduce: opCount 0 ... count 1024 datatype 7 op 0 root 0 comm 0x5 ...
#include "topomgr/io/recordings/profiles.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/traffic/recording.hpp"

#include <algorithm>
#include <bit>

namespace topomgr {
namespace {
constexpr std::string_view log_mark = " NCCL INFO ";
constexpr const char* log_settings =
    "NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,COLL NCCL_DEBUG_FILE=FOLDER/%h.%p";
/// By ncclDataType_t.
constexpr std::array element_bytes{1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};

struct NcclCall {
    std::string_view name;
    /// Empty for a message to or from the rank `root`.
    std::optional<Operation> operation;
    /// Its count is one member's part of the vector.
    bool counts_a_part = false;
    bool is_from_root = false;
};
/// A reduction goes along the same chain as a broadcast. What is received is counted where it is sent.
constexpr std::array<NcclCall, 9> nccl_calls{{{"AllReduce:", Operation::allreduce},
                                              {"AllGather:", Operation::allgather, true},
                                              {"ReduceScatter:", Operation::reduce_scatter, true},
                                              {"AlltoAll:", Operation::alltoall},
                                              {"Broadcast:", Operation::broadcast},
                                              {"Reduce:", Operation::broadcast},
                                              {"Send:", {}},
                                              {"Gather:", {}},
                                              {"Scatter:", {}, false, true}}};

class NcclReader {
public:
    void read(const TextFile& file) {
        for (LineReader lines(file); lines.next();) {
            const std::size_t mark = lines.line().find(log_mark);
            if (mark == std::string_view::npos) {
                continue;
            }
            split_fields(lines.line().substr(mark + log_mark.size()), words_);
            const auto call = std::ranges::find(nccl_calls, words_.empty() ? "" : words_[0], &NcclCall::name);
            if (call != nccl_calls.end() && !after("opCount").empty()) {
                add_call(lines, process_in(lines, mark), int(call - nccl_calls.begin()));
            } else if (after("Init") == "COMPLETE" && !after("nranks").empty()) {
                join(lines, process_in(lines, mark));
            }
        }
    }

    [[nodiscard]] Pattern pattern() const {
        if (std::ranges::all_of(members_, [](const Member& member) { return member.calls.empty(); })) {
            fail("this log has none of NCCL's calls; run the job with {}", log_settings);
        }
        const std::vector<int> rank_of_gpu = number_gpus();
        Recording recording(int(gpus_.size()), Library::nccl);
        for (const Member& member : members_) {
            const Communicator& communicator = communicators_[member.communicator];
            if (std::ssize(communicator.gpus) != communicator.size) {
                fail("only {} of the {} ranks of a communicator are in the log; give the logs of all "
                     "processes",
                     communicator.gpus.size(), communicator.size);
            }
            const int own = rank_of_gpu[communicator.gpus.at(member.index)];
            recording.add_member(member.communicator, member.index, own);
            for (const auto& [key, volume] : member.calls) {
                const auto [kind, root, size_class] = key;
                const NcclCall& call = nccl_calls[kind];
                const int peer = rank_of_gpu[communicator.gpus.at(root)];
                if (call.operation) {
                    recording.add_calls(1, *call.operation, member.communicator, own, volume);
                } else {
                    recording.add_messages(1, call.is_from_root ? peer : own, call.is_from_root ? own : peer,
                                           volume);
                }
            }
        }
        return recording.pattern();
    }

private:
    struct Communicator {
        int size;
        /// By rank.
        std::map<int, int> gpus = {};
    };
    struct Member {
        int communicator;
        int index;
        /// By kind, root and size class.
        std::map<std::tuple<int, int, int>, Volume> calls = {};
        /// How many communicators of each colour it has split off.
        std::map<std::string, int> splits = {};
    };

    /// "HOST:PID", behind whatever a launcher put before it.
    static std::string process_in(const LineReader& lines, std::size_t mark) {
        std::string_view text = lines.line().substr(0, mark);
        text = text.substr(0, text.rfind(' '));
        const std::vector<std::string_view> parts = split(text.substr(text.find_last_of(" ]") + 1), ':');
        if (parts.size() < 3) {
            lines.fail("expected HOST:PID:THREAD [DEVICE] before 'NCCL INFO'");
        }
        return fmt::format("{}:{}", parts.end()[-3], parts.end()[-2]);
    }

    /// The word that follows this one; empty if there is none.
    [[nodiscard]] std::string_view after(std::string_view key) const {
        const auto found = std::ranges::find(words_, key);
        return words_.end() - found > 1 ? found[1] : "";
    }

    Member& member_at(const LineReader& lines, const std::string& process, std::string_view address) {
        const auto found = member_of_.find(fmt::format("{} {}", process, address));
        if (found == member_of_.end()) {
            lines.fail("no line says that {} made the communicator {}; run the job with {}", quoted(process),
                       quoted(address), log_settings);
        }
        return members_[found->second];
    }

    /// The same on all of the communicator's ranks.
    std::string communicator_name(const LineReader& lines, const std::string& process) {
        if (after("parent").empty()) {
            if (after("commId").empty()) {
                lines.fail("this NCCL does not name its communicators; 2.18 and later do");
            }
            return std::string(after("commId"));
        }
        Member& parent = member_at(lines, process, after("parent"));
        const std::string colour = fmt::format("{} {}{}{}", after("color"), after("commId"),
                                               after("splitCount"), after("childCount"));
        return fmt::format("{} {} {}", parent.communicator, colour, parent.splits[colour]++);
    }

    void join(const LineReader& lines, const std::string& process) {
        const auto size = static_cast<int>(lines.whole_number(after("nranks"), "nranks", 1, limits::ranks));
        const auto index = static_cast<int>(lines.whole_number(after("rank"), "a rank", 0, size - 1));
        const int gpu =
            gpus_.try_emplace(fmt::format("{} {}", process, after("cudaDev")), gpus_.size()).first->second;
        const auto [entry, is_new] = names_.try_emplace(communicator_name(lines, process), names_.size());
        Communicator& communicator =
            is_new ? communicators_.emplace_back(Communicator{size}) : communicators_[entry->second];
        if (communicator.size != size || !communicator.gpus.emplace(index, gpu).second) {
            lines.fail("rank {} of this communicator is in the log twice, or with another size", index);
        }
        member_of_[fmt::format("{} {}", process, after("comm"))] = members_.size();
        members_.push_back({entry->second, index});
    }

    void add_call(const LineReader& lines, const std::string& process, int kind) {
        Member& member = member_at(lines, process, after("comm"));
        const int size = communicators_[member.communicator].size;
        const NcclCall& call = nccl_calls[kind];
        const std::int64_t type =
            lines.whole_number(after("datatype"), "a datatype", 0, element_bytes.size() - 1);
        const std::int64_t bytes = checked_multiply(
            lines.whole_number(after("count"), "a count"),
            std::int64_t{element_bytes[type]} * (call.counts_a_part ? size : 1), "a call's bytes");
        const auto root = call.operation ? 0 : lines.whole_number(after("root"), "a rank", 0, size - 1);
        member.calls[{kind, root, std::bit_width(static_cast<std::uint64_t>(bytes))}] += {1, bytes};
    }

    /// NCCL has no world, so the first communicator that has every GPU stands for it.
    [[nodiscard]] std::vector<int> number_gpus() const {
        for (const Communicator& communicator : communicators_) {
            std::vector<int> ranks(communicator.gpus.size() == gpus_.size() ? gpus_.size() : 0, -1);
            for (auto entry = communicator.gpus.begin(); !ranks.empty() && entry != communicator.gpus.end();
                 ++entry) {
                ranks[entry->second] = entry->first;
            }
            if (!ranks.empty() && std::ranges::min(ranks) >= 0) {
                return ranks;
            }
        }
        fail("no communicator has all {} in the log, so they cannot be numbered; give one run's logs, of a "
             "job "
             "that calls a barrier among all ranks",
             counted(std::ssize(gpus_), "GPU"));
    }

    std::vector<std::string_view> words_;
    std::vector<Communicator> communicators_;
    std::vector<Member> members_;
    std::unordered_map<std::string, int> names_;
    /// By process and device.
    std::unordered_map<std::string, int> gpus_;
    /// By process and address, which is used again once a communicator has been destroyed.
    std::unordered_map<std::string, std::size_t> member_of_;
};
} // namespace

Profile read_nccl_logs(const std::vector<TextFile>& files) {
    NcclReader reader;
    for (const TextFile& file : files) {
        reader.read(file);
    }
    return {in_context(files.front().name(), [&] { return reader.pattern(); })};
}
} // namespace topomgr
