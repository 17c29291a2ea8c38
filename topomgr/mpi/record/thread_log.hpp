#pragma once
#include "topomgr/mpi/record/phases.hpp"
#include "topomgr/mpi/record/world.hpp"

#include <bit>
#include <unordered_map>

namespace topomgr::record {
using recording_format::Act;

/// A message or a call. `other` is a rank of the world or a group's number.
struct Event {
    Act act;
    std::int64_t other;
    std::int64_t bytes;
};

/// The events of one kind whose sizes lie between the same powers of two.
struct Tally {
    Act act;
    int phase;
    std::int64_t other;
    std::atomic<std::int64_t> count = 0;
    std::atomic<std::int64_t> bytes = 0;
};

/// The peer, or for a collective act the group, as an Event has it. Empty for a process outside the world.
std::optional<std::int64_t> resolve(Channel channel, Act act, int peer);

/// What one thread has done. Only that thread writes, so it takes no lock.
class ThreadLog {
public:
    /// When a thread ends, its log goes to the next one that starts.
    static ThreadLog& own() { return own_ != nullptr ? *own_ : adopt(); }

    void add(int phase, const Event& event) { count(tally_for(phase, event), event.bytes); }

    /// As add(), but MPI is asked only the first time.
    [[gnu::always_inline]] void add(int phase, Channel channel, Act act, int peer, std::int64_t bytes) {
        const int kind = kind_of(phase, act, bytes);
        Shortcut& recent = recent_[static_cast<unsigned>(peer + 7 * kind) % recent_.size()];
        if (recent.key != Key{channel, peer, kind} ||
            freed_channels.load(std::memory_order_relaxed) != freed_seen_) {
            recent = look_up({channel, peer, kind}, phase, act, bytes);
        }
        if (recent.tally != nullptr) {
            count(*recent.tally, bytes);
        }
    }

    void add_time(int phase, Nanoseconds time) { raise(in_mpi_[phase], time); }

    [[nodiscard]] const Chain<Tally>& tallies() const { return tallies_; }
    [[nodiscard]] Nanoseconds time_in_mpi(int phase) const { return in_mpi_[phase]; }

private:
    struct Key {
        Channel channel;
        std::int64_t other;
        int kind;

        bool operator==(const Key&) const = default;
    };
    /// An empty one matches nothing, as no key is of phase 0.
    struct Shortcut {
        Key key{};
        /// Null for a process outside the world.
        Tally* tally = nullptr;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const noexcept {
            return std::hash<MPI_Comm>{}(key.channel.comm) + std::hash<MPI_Win>{}(key.channel.window) +
                   static_cast<std::size_t>(key.other) * 1'000'003 + static_cast<std::size_t>(key.kind);
        }
    };

    static ThreadLog& adopt();
    static int kind_of(int phase, Act act, std::int64_t bytes) {
        return phase << 12 | int(act) << 8 |
               static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bytes)));
    }
    static void raise(std::atomic<std::int64_t>& sum, std::int64_t more) {
        sum.store(sum.load(std::memory_order_relaxed) + more, std::memory_order_relaxed);
    }
    static void count(Tally& tally, std::int64_t bytes) {
        raise(tally.bytes, bytes);
        raise(tally.count, 1);
    }
    Tally& tally_for(int phase, const Event& event);
    Shortcut look_up(const Key& key, int phase, Act act, std::int64_t bytes);

    [[gnu::tls_model("initial-exec")]] static inline thread_local ThreadLog* own_ = nullptr;

    std::atomic<bool> is_taken_ = true;
    Chain<Tally> tallies_;
    PhaseTimes in_mpi_{};
    std::unordered_map<Key, Tally*, KeyHash> by_event_;
    std::unordered_map<Key, Tally*, KeyHash> shortcuts_;
    /// Some of the same, which are quicker to find than in the map.
    std::array<Shortcut, 64> recent_{};
    std::uint64_t freed_seen_ = 0;
};

inline constinit Chain<ThreadLog> thread_logs;
/// An event was lost for want of memory. The program goes on.
inline constinit std::atomic<bool> is_starved = false;
} // namespace topomgr::record
