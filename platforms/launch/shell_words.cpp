#include "platforms/launch/shell_words.hpp"

#include "platforms/launch/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace topomgr {
namespace {
bool is_plain(unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_./:=,+@%").find(char(c)) != std::string_view::npos;
}

std::string shell_word(std::string_view word) {
    if (!word.empty() && std::ranges::all_of(word, is_plain)) {
        return std::string(word);
    }
    std::string text = "'";
    for (std::size_t at = 0; at < word.size(); ++at) {
        const unsigned char c = word[at];
        const bool is_upper_control = c == 0xc2 && at + 1 < word.size() && (word[at + 1] & 0xe0) == 0x80;
        if (is_upper_control) {
            text += fmt::format(R"sh('"$(printf '\302\{:o}')"')sh", static_cast<unsigned char>(word[++at]));
        } else if ((c < ' ' && c != '\n' && c != '\t') || c == 0x7f) {
            text += fmt::format(R"sh('"$(printf '\{:o}')"')sh", c);
        } else {
            text += c == '\'' ? "'\\''" : word.substr(at, 1);
        }
    }
    return text + "'";
}
} // namespace

std::string shell_words(std::span<const std::string> words) {
    std::string line;
    for (const std::string& word : words) {
        line.append(line.empty() ? "" : " ").append(shell_word(word));
    }
    return line;
}

std::string shell_command(const Launch& launch) {
    std::string line;
    for (const auto& [name, value] : launch.environment) {
        line += fmt::format("{}={} ", name, shell_word(value));
    }
    return line + shell_words(launch.command);
}
} // namespace topomgr
