#include "topomgr/support/cpu_sets.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/hexadecimal.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>

namespace topomgr {
std::vector<int> parse_cpu_list(std::string_view text) {
    std::vector<int> numbers;
    for (const std::string_view item : split(text, ',')) {
        const auto number = [&](std::string_view digits) {
            const auto value = to_integer(trim(digits));
            if (!value || *value < 0 || *value >= cpu_number_limit) {
                fail("expected a number below {} or a range such as 0-3, found {}", cpu_number_limit,
                     quoted(item));
            }
            return static_cast<int>(*value);
        };
        const std::size_t slash = item.find('/');
        const std::string_view range = item.substr(0, slash);
        const std::size_t dash = range.find('-');
        const int first = number(range.substr(0, dash));
        const int last = dash == std::string_view::npos ? first : number(range.substr(dash + 1));
        const int stride = slash == std::string_view::npos ? 1 : number(item.substr(slash + 1));
        if (last < first || stride == 0) {
            fail("the range {} does not ascend", quoted(item));
        }
        for (int value = first; value <= last; value += stride) {
            numbers.push_back(value);
        }
        within_limit(std::ssize(numbers), cpu_number_limit, "numbers in a list");
    }
    return numbers;
}

std::string format_cpu_list(std::span<const int> cpus) {
    std::string text;
    for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
        while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) {
            ++last;
        }
        text += fmt::format("{}{}", text.empty() ? "" : ",", cpus[first]);
        text += last > first ? fmt::format("-{}", cpus[last]) : "";
    }
    return text;
}

CpuMask::CpuMask(std::string_view text) {
    for (const std::string_view word : split(trim(text), ',')) {
        if (word == "0xf...f" && words_.empty()) {
            endless_ = true;
        } else if (const auto bits = to_hexadecimal(word.empty() ? "0" : word)) {
            words_.push_back(*bits);
        } else {
            fail("expected a mask such as 0x000000ff, found {}", quoted(text));
        }
    }
    std::reverse(words_.begin(), words_.end());
}

bool CpuMask::has(int number) const {
    return number / 32 < std::ssize(words_) ? ((words_[number / 32] >> (number % 32)) & 1) != 0 : endless_;
}
} // namespace topomgr
