#include "topomgr/cli/output.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace topomgr::cli {
void print_json(const Json& value) {
    const auto text = [](const Json& part, int indent) {
        return part.dump(indent, ' ', false, Json::error_handler_t::replace);
    };
    if (!value.is_array()) {
        fmt::print("{}\n", text(value, 2));
        return;
    }
    fmt::print("[");
    for (std::size_t row = 0; row < value.size(); ++row) {
        fmt::print("{}\n  {}", row > 0 ? "," : "", text(value[row], -1));
    }
    fmt::print("\n]\n");
}

void print_table(const std::vector<std::vector<std::string>>& rows, std::FILE* stream) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size());
        }
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            line += fmt::format("{:{}}  ", row[column], widths[column]);
        }
        fmt::print(stream, "{}\n", line.erase(line.find_last_not_of(' ') + 1));
    }
}

std::string with_thousands(std::int64_t number) {
    std::string text = std::to_string(number);
    for (auto at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3) {
        text.insert(at, ",");
    }
    return text;
}

std::string with_unit(double value, const char* unit) {
    if (std::isinf(value)) {
        return "unlimited";
    }
    constexpr std::array prefixes{"p", "n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
    constexpr int none = 4;
    const int power = value > 0 ? static_cast<int>(std::floor(std::log10(value / 0.9995) / 3)) : 0;
    const int shown = std::clamp(power, -none, static_cast<int>(prefixes.size()) - 1 - none);
    return fmt::format("{:.3g} {}{}", value / std::pow(1000.0, shown), prefixes[shown + none], unit);
}
} // namespace topomgr::cli
