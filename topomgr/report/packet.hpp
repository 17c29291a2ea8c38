#pragma once
#include "topomgr/support/json.hpp"

#include <boost/container_hash/hash.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

namespace topomgr::report {
/// JSON, and long lists of whole numbers in a tighter form. page/packet.js reads it.
class Packet {
public:
    /// Stores the differences from one number to the next, and returns what stands for the list in the JSON.
    template <class Items, class Projection = std::identity>
    Json column(const Items& items, const Projection& number_of = {}) {
        Json reference{{"column", numbers_.size()}, {"length", items.size()}};
        std::int64_t last = 0;
        for (const auto& item : items) {
            const std::int64_t number = std::invoke(number_of, item);
            append(number - last);
            last = number;
        }
        return reference;
    }

    /// Deflated and in base 64, which also keeps users' text from ever being read as markup.
    [[nodiscard]] std::string pack(const Json& data) const;

private:
    void append(std::int64_t difference);

    std::string numbers_;
};

/// Bytes for a column. More than it can hold become the most that it can.
std::int64_t whole(double bytes);

/// Numbers values from 0, in the order in which they first come.
template <class Value>
class Numbering {
public:
    int operator[](const Value& value) {
        const auto [entry, is_new] = numbers_.try_emplace(value, static_cast<int>(values_.size()));
        if (is_new) {
            values_.push_back(value);
        }
        return entry->second;
    }
    [[nodiscard]] const std::vector<Value>& values() const { return values_; }

private:
    std::unordered_map<Value, int, boost::hash<Value>> numbers_;
    std::vector<Value> values_;
};
} // namespace topomgr::report
