#include "topomgr/mpi/record/thread_log.hpp"

#include <pthread.h>

namespace topomgr::record {
std::optional<std::int64_t> resolve(Channel channel, Act act, int peer) {
    return act <= Act::fetch ? world_rank(channel, peer) : group_number(channel.comm);
}

ThreadLog& ThreadLog::adopt() {
    // Unlike a thread_local's destructor, this does not run for a thread that goes on to call MPI from
    // exit().
    static const pthread_key_t release = [] {
        pthread_key_t key{};
        pthread_key_create(&key, [](void* log) {
            own_ = nullptr;
            static_cast<ThreadLog*>(log)->is_taken_ = false;
        });
        return key;
    }();
    thread_logs.for_each(
        [](ThreadLog& log) { own_ = own_ == nullptr && !log.is_taken_.exchange(true) ? &log : own_; });
    own_ = own_ != nullptr ? own_ : &thread_logs.add();
    pthread_setspecific(release, own_);
    return *own_;
}

Tally& ThreadLog::tally_for(int phase, const Event& event) {
    Tally*& tally = by_event_[{{}, event.other, kind_of(phase, event.act, event.bytes)}];
    tally = tally != nullptr ? tally : &tallies_.add(event.act, phase, event.other);
    return *tally;
}

ThreadLog::Shortcut ThreadLog::look_up(const Key& key, int phase, Act act, std::int64_t bytes) {
    if (const std::uint64_t freed = freed_channels.load(std::memory_order_relaxed); freed != freed_seen_) {
        shortcuts_.clear();
        recent_.fill({});
        freed_seen_ = freed;
    }
    auto found = shortcuts_.find(key);
    if (found == shortcuts_.end()) {
        const std::optional<std::int64_t> other = resolve(key.channel, act, static_cast<int>(key.other));
        found = shortcuts_.emplace(key, other ? &tally_for(phase, {act, *other, bytes}) : nullptr).first;
    }
    return {key, found->second};
}
} // namespace topomgr::record
