#pragma once
#include <atomic>
#include <utility>

namespace topomgr::record {
/// A list that only grows, and whose entries never move or go. So any thread, or a signal handler that has
/// interrupted an addition, can read it without a lock.
template <class Value>
class Chain {
public:
    template <class... Arguments>
    Value& add(Arguments&&... arguments) {
        auto* const link = new Link{Value{std::forward<Arguments>(arguments)...}, first_.load()};
        while (!first_.compare_exchange_weak(link->next, link)) {
        }
        return link->value;
    }

    template <class Visit>
    void for_each(const Visit& visit) const {
        for (Link* link = first_.load(); link != nullptr; link = link->next) {
            visit(link->value);
        }
    }

private:
    struct Link {
        Value value;
        Link* next;
    };
    std::atomic<Link*> first_ = nullptr;
};
} // namespace topomgr::record
