#pragma once
#include <cstdint>
#include <vector>

namespace topomgr {
/// A max-heap of vertices whose keys can change. Of equal keys the last one set tends to come first, which
/// keeps a run of moves in one place.
class GainHeap {
public:
    void reset(int vertices) {
        entries_.clear();
        position_.assign(vertices, -1);
    }
    /// Like reset(), in time that depends only on what it holds.
    void clear() {
        for (; !empty(); entries_.pop_back()) {
            position_[entries_.back().vertex] = -1;
        }
    }
    [[nodiscard]] bool empty() const { return entries_.empty(); }
    [[nodiscard]] int top() const { return entries_.front().vertex; }
    [[nodiscard]] float top_key() const { return entries_.front().key; }

    void set(int vertex, float key) {
        int at = position_[vertex];
        if (at < 0) {
            at = static_cast<int>(entries_.size());
            entries_.push_back({key, vertex});
        }
        key >= entries_[at].key ? rise(at, {key, vertex}) : sink(at, {key, vertex});
    }

    void pop() {
        position_[top()] = -1;
        const Entry last = entries_.back();
        entries_.pop_back();
        if (!empty()) {
            sink(0, last);
        }
    }

private:
    struct Entry {
        float key;
        std::int32_t vertex;
    };

    void put(int at, Entry entry) {
        entries_[at] = entry;
        position_[entry.vertex] = at;
    }
    void rise(int at, Entry entry) {
        for (; at > 0 && entries_[(at - 1) / 2].key <= entry.key; at = (at - 1) / 2) {
            put(at, entries_[(at - 1) / 2]);
        }
        put(at, entry);
    }
    void sink(int at, Entry entry) {
        const int size = static_cast<int>(entries_.size());
        for (int child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
            child += static_cast<int>(child + 1 < size && entries_[child + 1].key > entries_[child].key);
            if (entries_[child].key <= entry.key) {
                break;
            }
            put(at, entries_[child]);
        }
        put(at, entry);
    }

    std::vector<Entry> entries_;
    std::vector<std::int32_t> position_;
};
} // namespace topomgr
