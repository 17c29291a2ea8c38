#pragma once
#include "topomgr/support/units.hpp"

#include <fmt/core.h>
#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Whatever is printed here has its control characters spelled out, so that no name or path can start a line
// or steer the terminal. All but print_error() throw if the stream fails.
namespace topomgr::cli {
using Json = nlohmann::ordered_json;
using Table = std::vector<std::vector<std::string>>;

void write_line(std::FILE* stream, std::string_view line);

template <class... Args>
void print_line(fmt::format_string<Args...> format, Args&&... args) {
    write_line(stdout, fmt::format(format, std::forward<Args>(args)...));
}

/// To standard error.
template <class... Args>
void print_note(fmt::format_string<Args...> format, Args&&... args) {
    write_line(stderr, fmt::format(format, std::forward<Args>(args)...));
}

void print_error(const std::exception& error);
/// In left-aligned columns.
void print_table(Table rows, std::FILE* stream = stdout);
void print_json(const Json& value);
/// A list with a line for each row, and only one row in memory.
void print_json_rows(std::size_t count, const std::function<Json(std::size_t)>& row);

/// The exception: for our own text, and for a file's content.
void print_verbatim(std::string_view content);
/// Throws unless all that was printed to standard output has arrived.
void flush_output();

/// "12,345,678"
std::string with_thousands(std::int64_t number);
/// "1 rank", "1,024 ranks"
std::string counted(std::int64_t number, std::string_view noun);
} // namespace topomgr::cli
