#pragma once
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/json.hpp"
#include "topomgr/support/names.hpp"

#include <fmt/format.h>

namespace topomgr {
/// A JSON value that blames errors on its path: "hosts[3].switch".
class JsonValue {
public:
    JsonValue(const Json& json, std::string path) : json_(&json), path_(std::move(path)) {}

    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
        topomgr::fail("{}{}{}", path_, path_.empty() ? "" : ": ",
                      fmt::format(format, std::forward<Args>(args)...));
    }
    /// Refuses misspelt keys.
    void allow(std::initializer_list<std::string_view> keys) const {
        expect(json_->is_object(), "an object");
        for (const auto& entry : json_->items()) {
            if (std::find(keys.begin(), keys.end(), entry.key()) == keys.end()) {
                fail("unknown key {}; the keys are {}", quoted(entry.key()), fmt::join(keys, ", "));
            }
        }
    }
    [[nodiscard]] std::vector<std::string> keys() const {
        expect(json_->is_object(), "an object");
        std::vector<std::string> all;
        for (const auto& entry : json_->items()) {
            all.push_back(entry.key());
        }
        return all;
    }

    [[nodiscard]] bool has(const char* key) const { return json_->contains(key); }
    [[nodiscard]] bool is_text() const { return json_->is_string(); }
    [[nodiscard]] JsonValue operator[](const char* key) const {
        if (!has(key)) {
            fail("the key \"{}\" is missing", key);
        }
        return {json_->at(key), path_ + (path_.empty() ? "" : ".") + key};
    }
    /// Calls visit() for each item of the list under `key`, if there is one.
    template <class Visit>
    void each(const char* key, Visit visit) const {
        if (has(key)) {
            const JsonValue list = (*this)[key];
            list.expect(list.json_->is_array(), "a list");
            for (std::size_t index = 0; index < list.json_->size(); ++index) {
                visit(JsonValue((*list.json_)[index], fmt::format("{}[{}]", list.path_, index)));
            }
        }
    }
    [[nodiscard]] std::string text() const {
        expect(is_text(), "text");
        return json_->get<std::string>();
    }
    [[nodiscard]] std::string dump() const { return json_->dump(); }
    /// Text that is safe to print.
    [[nodiscard]] std::string sentence() const {
        std::string found = text();
        expect(!has_control_characters(found), "text without line breaks or control characters");
        return found;
    }
    [[nodiscard]] std::string name() const {
        std::string found = text();
        in_context(path_, [&] { require_plain_name(found); });
        return found;
    }
    /// Of a host list.
    [[nodiscard]] std::int64_t host_count() const {
        const std::string list = text();
        return in_context(path_, [&] { return hostlist_size(list); });
    }
    [[nodiscard]] std::int64_t whole(std::int64_t low, std::int64_t high) const {
        if (!json_->is_number_integer() || json_->get<double>() < double(low) ||
            json_->get<double>() > double(high)) {
            fail("expected a whole number from {} to {}", low, high);
        }
        return json_->get<std::int64_t>();
    }

    // Each of these leaves the value alone if the key is absent.
    void read(const char* key, std::string& value) const { value = has(key) ? (*this)[key].name() : value; }
    void read(const char* key, int& value, std::int64_t high) const {
        value = has(key) ? static_cast<int>((*this)[key].whole(0, high)) : value;
    }
    void read(const char* key, bool& value) const {
        if (has(key)) {
            (*this)[key].expect(json_->at(key).is_boolean(), "true or false");
            value = json_->at(key).get<bool>();
        }
    }
    void read(const char* key, double& value, double unit) const {
        if (has(key)) {
            const Json& number = json_->at(key);
            constexpr double largest = 1e12;
            (*this)[key].expect(number.is_number() && number >= 0 && number <= largest,
                                "a number from 0 to 1e12");
            value = number.get<double>() * unit;
        }
    }

private:
    void expect(bool holds, const char* what) const {
        if (!holds) {
            fail("expected {}", what);
        }
    }

    const Json* json_;
    std::string path_;
};
} // namespace topomgr
