#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// The text "SHAPE,key=value,..." that describes a machine or a stencil. Reading a key consumes it, so that
/// require_all_read() can refuse misspelt ones.
class Spec {
public:
    explicit Spec(std::string_view text);

    /// Everything before the first key; it may hold commas of its own.
    [[nodiscard]] const std::string& shape() const { return shape_; }
    std::optional<std::string> text(const std::string& key);
    /// "AxBxC" as `count` numbers that are not negative; one number stands for all.
    std::vector<double> per_axis(const std::string& key, std::size_t count, double fallback);
    /// As per_axis(), for numbers above zero.
    std::vector<double> positive_per_axis(const std::string& key, std::size_t count, double fallback);
    /// As per_axis(), for 0 or 1.
    std::vector<bool> flags(const std::string& key, std::size_t count, bool fallback);
    /// A whole number of at least 1.
    std::int64_t count(const std::string& key, std::int64_t fallback, std::int64_t most = INT32_MAX);
    /// The index of the key's value among the choices, in any case.
    std::optional<int> choice(const std::string& key, std::span<const std::string_view> choices);
    void require_all_read() const;

private:
    std::string shape_;
    std::map<std::string, std::string> unread_;
    std::vector<std::string> known_keys_;
};
} // namespace topomgr
