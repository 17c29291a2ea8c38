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
} // namespace topomgr::record
