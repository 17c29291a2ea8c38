#include "topomgr/cli/output.hpp"
#include "topomgr/cli/json.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <system_error>

namespace topomgr::cli {
namespace {
std::string printable(std::string_view text) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const unsigned char c = text[at];
        // Terminals also obey U+0080 to U+009F.
        const bool is_upper_control = c == 0xc2 && at + 1 < text.size() && (text[at + 1] & 0xe0) == 0x80;
        if (is_upper_control) {
            result += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[++at]));
        } else if (c < ' ' || c == 0x7f) {
            result += fmt::format("\\x{:02x}", c);
        } else {
            result += text[at];
        }
    }
    return result;
}

[[noreturn]] void stream_failed(std::FILE* stream) {
    throw std::system_error(errno, std::generic_category(),
                            stream == stdout ? "cannot write to standard output"
                                             : "cannot write to standard error");
}

void write(std::FILE* stream, std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stream) != text.size()) {
        stream_failed(stream);
    }
}

std::string json_text(const Json& value, int indent) {
    constexpr bool only_ascii = true;
    return value.dump(indent, ' ', only_ascii, Json::error_handler_t::replace);
}
} // namespace

void write_line(std::FILE* stream, std::string_view line) {
    if (stream != stdout) {
        flush_output(); // the two streams often go to one place
    }
    write(stream, printable(line) + '\n');
}

void print_error(const std::exception& error) {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::fprintf(stderr, "topomgr: %s\n", lacks_memory ? "out of memory" : printable(error.what()).c_str());
}

void print_table(Table rows, std::FILE* stream) {
    std::vector<std::size_t> widths;
    for (auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            row[column] = printable(row[column]);
            widths[column] = std::max(widths[column], row[column].size());
        }
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            line += fmt::format("{:{}}  ", row[column], widths[column]);
        }
        write_line(stream, line.erase(line.find_last_not_of(' ') + 1));
    }
}

void print_json(const Json& value) {
    if (value.is_array()) {
        print_json_rows(value.size(), [&](std::size_t row) { return value[row]; });
    } else {
        write(stdout, json_text(value, 2) + '\n');
    }
}

void print_json_rows(std::size_t count, const std::function<Json(std::size_t)>& row) {
    write(stdout, "[");
    for (std::size_t index = 0; index < count; ++index) {
        write(stdout, index > 0 ? ",\n  " : "\n  ");
        write(stdout, json_text(row(index), -1));
    }
    write(stdout, "\n]\n");
}

void print_verbatim(std::string_view content) {
    write(stdout, content);
}

void flush_output() {
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
        stream_failed(stdout);
    }
}

std::string with_thousands(std::int64_t number) {
    std::string text = std::to_string(number);
    for (auto at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3) {
        text.insert(at, ",");
    }
    return text;
}

std::string counted(std::int64_t number, std::string_view noun) {
    return fmt::format("{} {}{}", with_thousands(number), noun, number == 1 ? "" : "s");
}

} // namespace topomgr::cli
