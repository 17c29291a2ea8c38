#pragma once
#include "topomgr/support/fail.hpp"
#include "topomgr/support/limits.hpp"

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// A whole file in memory, decompressed if it is gzip, without its byte-order mark.
class TextFile {
public:
    /// So many zero bytes follow the text, so that a parser may read ahead without checking.
    static constexpr std::size_t padding = 64;

    /// Refuses what is not text or is larger than `most_bytes` after decompression. A pipe will do.
    explicit TextFile(const std::filesystem::path& path, std::int64_t most_bytes = limits::file_bytes);
    /// Text that is in memory already. Errors call it `name`.
    TextFile(std::string name, std::string_view text);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::string_view text() const { return text_; }

private:
    void reserve(std::size_t bytes);
    void require_text(std::size_t from, std::size_t to) const;
    void finish(std::size_t size);

    std::string name_;
    std::unique_ptr<char, decltype(&std::free)> buffer_{nullptr, &std::free};
    std::string_view text_;
};

/// Walks the lines of a file, and blames errors on the current one. Copy it to look ahead.
class LineReader {
public:
    explicit LineReader(const TextFile& file) : file_(&file), rest_(file.text()) {}

    /// Moves to the next line; false at the end of the file.
    bool next();
    /// Moves to the next line with any fields, passing over blank rows and comments.
    bool next_row();
    /// Takes the last such line of those that are left. Its number is not known.
    bool last_row();

    /// Without its line ending.
    [[nodiscard]] std::string_view line() const { return line_; }
    /// From 1.
    [[nodiscard]] std::int64_t number() const { return number_; }
    [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }
    /// "file:line"
    [[nodiscard]] std::string where() const {
        return fmt::format("{}:{}", file_->name(), number_ > 0 ? number_ : 1);
    }
    /// The row that next_row() found, up to a '#' or '%', split at blanks, commas, semicolons and quotes.
    [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }

    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
        topomgr::fail("{}: {}", where(), fmt::format(format, std::forward<Args>(args)...));
    }
    /// A field as a whole number from `low` to `high`. `what` names it in the error: "a weight".
    [[nodiscard]] std::int64_t whole_number(std::string_view field, const char* what, std::int64_t low = 0,
                                            std::int64_t high = INT64_MAX) const;

private:
    const TextFile* file_;
    std::string_view rest_;
    std::string_view line_;
    std::int64_t number_ = 0;
    std::vector<std::string_view> fields_;
};

/// What LineReader::fields() gives for this line.
void split_fields(std::string_view line, std::vector<std::string_view>& fields);

constexpr bool is_separator(char c) {
    return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"' || c == '\r';
}

constexpr bool starts_comment(char c) {
    return c == '#' || c == '%';
}

/// "#N/A" or "#REF!" is a spreadsheet's damaged cell, and must not hide its row as a comment would.
bool starts_with_cell_error(std::string_view text);
} // namespace topomgr
