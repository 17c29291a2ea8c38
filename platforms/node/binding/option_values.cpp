#include "platforms/node/binding/option_values.hpp"

#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

namespace topomgr {
bool parse_switch(std::string_view name, std::string_view text) {
    const std::string word = lower_case(trim(text));
    if (word == "1" || word == "true" || word == "yes" || word == "on") {
        return true;
    }
    if (!word.empty() && word != "0" && word != "false" && word != "no" && word != "off") {
        fail("--{}: expected 1 or 0, found {}", name, quoted(text));
    }
    return false;
}

int parse_count(std::string_view name, std::string_view text, int low, int fallback) {
    const auto count = to_integer(trim(text));
    if (!text.empty() && (!count || *count < low || *count > cpu_number_limit)) {
        fail("--{}: expected a whole number from {} to {}, found {}", name, low, cpu_number_limit,
             quoted(text));
    }
    return static_cast<int>(count.value_or(fallback));
}
} // namespace topomgr
