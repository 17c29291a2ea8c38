#include "topomgr/io/text/cells.hpp"

#include "topomgr/io/text/text_file.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>

namespace topomgr {
namespace {
constexpr std::string_view decimal_digits = "0123456789";

bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}
} // namespace

std::size_t split_cells(std::string_view line, char delimiter, Cells& cells) {
    cells.clear();
    for (std::size_t at = 0; at <= line.size(); ++at) {
        const std::size_t start = at;
        for (char closer = 0; at < line.size(); ++at) {
            const char c = line[at];
            if (c >= '0' && c <= '9') {
                continue;
            }
            if (closer != 0 || c == '"' || c == '{') {
                closer = closer == 0 ? (c == '{' ? '}' : c) : c == closer ? '\0' : closer;
            } else if (delimiter == ' ' ? is_blank(c) : c == delimiter) {
                break;
            } else if (starts_comment(c) && (at == 0 || is_blank(line[at - 1])) &&
                       !starts_with_cell_error(line.substr(at))) {
                line = line.substr(0, at);
                break;
            }
        }
        std::string_view cell = line.substr(start, at - start);
        while (!cell.empty() && (is_blank(cell.front()) || is_blank(cell.back()))) {
            cell = cell.substr(is_blank(cell.front()) ? 1 : 0, cell.size() - 1);
        }
        if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
            cells.push_back(trim(cell.substr(1, cell.size() - 2)));
        } else if (delimiter != ' ' || !cell.empty()) {
            cells.push_back(cell);
        }
    }
    const std::size_t count = cells.size();
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    return count;
}

char delimiter_of(std::string_view line) {
    // Tabs may also stand for blanks, or follow commas.
    const auto is_several_cells = [](std::string_view cell) {
        Cells words;
        split_cells(cell, ' ', words);
        return cell.ends_with(',') ||
               std::ranges::count_if(words, [](auto word) { return to_real(word).has_value(); }) > 1;
    };
    Cells cells;
    for (const char delimiter : {';', '\t', '|', ','}) {
        if (split_cells(line, delimiter, cells) > 1 &&
            (delimiter != '\t' || std::ranges::none_of(cells, is_several_cells))) {
            return delimiter;
        }
    }
    return ' ';
}

std::optional<double> number_in(std::string_view cell) {
    std::string text(cell);
    std::ranges::replace(text, ',', '.');
    return to_real(text);
}

bool has_digit(std::string_view text) {
    return text.find_first_of(decimal_digits) != text.npos;
}

std::string_view stem_of(std::string_view cell) {
    return cell.substr(0, cell.find_last_not_of(decimal_digits) + 1);
}

std::string plain_name(std::string_view cell) {
    std::string name = lower_case(cell);
    std::erase_if(name,
                  [](unsigned char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c < 0x80; });
    return name;
}

bool is_among(std::string_view word, std::string_view words) {
    return std::ranges::count(split(words, ' '), word) > 0;
}

bool is_total(std::string_view label) {
    return is_among(plain_name(label), "total totals grandtotal subtotal sum all mean average") ||
           is_among("total", lower_case(label));
}

bool is_index_name(std::string_view name) {
    const std::string plain = plain_name(name);
    return plain.empty() || name == "...1" || stem_of(plain) == "unnamed" ||
           is_among(plain, "index idx level0");
}

bool is_prose(std::string_view line) {
    constexpr std::string_view telling_words = "of per the between by in on for and is are each with our my "
                                               "this as at matrix list table file graph map";
    Cells words;
    split_cells(line, ' ', words);
    const bool joins_like_words = words.size() > 2 && words[1] == "to" && lower_case(words[0]) == words[2];
    return joins_like_words || trim(line).ends_with(':') || lower_case(line).starts_with("sep=") ||
           (words.size() > 1 && (delimiter_of(line) == ' ' || line.find(", ") != line.npos) &&
            std::ranges::any_of(words, [&](auto word) { return is_among(lower_case(word), telling_words); }));
}

bool count_up(std::span<const std::string_view> names) {
    const auto number = [](std::string_view name) {
        return name.size() == 1 && !has_digit(name)
                   ? name[0]
                   : to_integer(name.substr(stem_of(name).size())).value_or(-2);
    };
    const auto breaks = [&](std::string_view a, std::string_view b) {
        return number(a) != number(b) - 1 || (a.size() + b.size() > 2 && stem_of(a) != stem_of(b));
    };
    return names.size() > 1 && std::ranges::adjacent_find(names, breaks) == names.end();
}
} // namespace topomgr
