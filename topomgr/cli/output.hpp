#pragma once
#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace topomgr::cli {
using Json = nlohmann::ordered_json;

void print_json(const Json& value);

/// Prints rows in left-aligned columns.
void print_table(const std::vector<std::vector<std::string>>& rows, std::FILE* stream = stdout);

/// "12,345,678"
std::string with_thousands(std::int64_t number);
/// Three significant digits and an SI prefix: "4.69 GB/s", "105 ns".
std::string with_unit(double value, const char* unit);
} // namespace topomgr::cli
