#include "topomgr/support/spec.hpp"

#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topomgr {
Spec::Spec(std::string_view text) {
    std::string* current = &shape_;
    bool first = true;
    for (const std::string_view piece : split(text, ',')) {
        const std::size_t equals = piece.find('=');
        if (equals == std::string_view::npos) {
            current->append(first ? "" : ",").append(trim(piece));
        } else {
            const auto [entry, is_new] =
                unread_.emplace(lower_case(trim(piece.substr(0, equals))), trim(piece.substr(equals + 1)));
            if (!is_new) {
                fail("{} is given twice", quoted(entry->first));
            }
            current = &entry->second;
        }
        first = false;
    }
}

std::optional<std::string> Spec::text(const std::string& key) {
    known_keys_.push_back(key);
    auto entry = unread_.extract(key);
    return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

std::vector<double> Spec::per_axis(const std::string& key, std::size_t count, double fallback) {
    constexpr double largest_value = 1e18;
    std::vector<double> values;
    if (const auto given = text(key)) {
        const std::string lowered = lower_case(*given);
        for (const std::string_view piece : split(lowered, 'x')) {
            const auto value = to_real(piece);
            if (!value || *value < 0 || *value > largest_value) {
                fail("{} takes numbers from 0 to {}, found {}", key, largest_value, quoted(*given));
            }
            values.push_back(*value);
        }
    }
    if (values.size() <= 1) {
        return std::vector<double>(count, values.empty() ? fallback : values.front());
    }
    if (values.size() != count) {
        fail("{} takes one value or {}, found {}", key, count, values.size());
    }
    return values;
}

std::vector<double> Spec::positive_per_axis(const std::string& key, std::size_t count, double fallback) {
    std::vector<double> values = per_axis(key, count, fallback);
    if (std::ranges::count(values, 0.0) > 0) {
        fail("{} must be above 0", key);
    }
    return values;
}

std::vector<bool> Spec::flags(const std::string& key, std::size_t count, bool fallback) {
    std::vector<bool> result;
    for (const double value : per_axis(key, count, fallback ? 1 : 0)) {
        if (value != 0 && value != 1) {
            fail("{} takes 0 or 1 for each axis, found {}", key, value);
        }
        result.push_back(value == 1);
    }
    return result;
}

std::int64_t Spec::count(const std::string& key, std::int64_t fallback, std::int64_t most) {
    const auto given = text(key);
    const auto number = given ? to_whole_number(*given) : fallback;
    if (given && (!number || *number < 1 || *number > most)) {
        fail("{} takes a whole number {}, found {}", key,
             most == INT64_MAX ? "of at least 1" : fmt::format("from 1 to {}", most), quoted(*given));
    }
    return *number;
}

std::optional<int> Spec::choice(const std::string& key, std::span<const std::string_view> choices) {
    const auto given = text(key);
    if (!given) {
        return std::nullopt;
    }
    const auto found = std::ranges::find(choices, lower_case(*given));
    if (found == choices.end()) {
        fail("{} is one of {}; found {}", key, fmt::join(choices, ", "), quoted(*given));
    }
    return static_cast<int>(found - choices.begin());
}

void Spec::require_all_read() const {
    if (!unread_.empty()) {
        fail("unknown key {}; {}", quoted(unread_.begin()->first),
             known_keys_.empty() ? "this takes none"
                                 : fmt::format("the keys are {}", fmt::join(known_keys_, ", ")));
    }
}
} // namespace topomgr
