#include "topomgr/io/text/text_file.hpp"

#include "topomgr/support/prefault.hpp"
#include "topomgr/support/strings.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace topomgr {
namespace {
constexpr std::size_t chunk_bytes = 4 << 20;
} // namespace

TextFile::TextFile(const std::filesystem::path& path, std::int64_t most_bytes) : name_(path.string()) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), &gzclose);
    if (!file) {
        fail("{}: cannot open it: {}", name_, std::generic_category().message(errno));
    }
    std::error_code no_size;
    std::size_t stored = std::filesystem::file_size(path, no_size);
    stored = no_size ? 0 : stored;
    const auto require_within_limit = [&](std::size_t bytes) {
        if (bytes > static_cast<std::size_t>(most_bytes)) {
            fail("{}: too large: the limit is {} bytes, after decompression", name_, most_bytes);
        }
    };
    require_within_limit(stored);
    std::size_t size = 0;
    for (std::size_t room = 0; gzeof(file.get()) == 0;) {
        if (size == room) {
            room = std::max<std::size_t>({room + room / 4, stored + 1, 4096});
            reserve(room);
        }
        const std::size_t wanted = std::min(room - size, chunk_bytes);
        prefault(buffer_.get() + size, wanted);
        const std::size_t got = gzfread(buffer_.get() + size, 1, wanted, file.get());
        int status = Z_OK;
        gzerror(file.get(), &status);
        if (status != Z_OK) {
            fail("{}: cannot read it: {}", name_,
                 status == Z_ERRNO ? std::generic_category().message(errno)
                                   : "its gzip data is damaged or cut short");
        }
        require_text(size, size + got);
        size += got;
        require_within_limit(size);
    }
    finish(size);
}

TextFile::TextFile(std::string name, std::string_view text) : name_(std::move(name)) {
    reserve(text.size());
    std::ranges::copy(text, buffer_.get());
    require_text(0, text.size());
    finish(text.size());
}

void TextFile::reserve(std::size_t bytes) {
    // realloc moves pages instead of copying them, and does not clear them.
    char* grown = static_cast<char*>(std::realloc(buffer_.get(), bytes + padding));
    if (grown == nullptr) {
        throw std::bad_alloc();
    }
    static_cast<void>(buffer_.release());
    buffer_.reset(grown);
}

void TextFile::require_text(std::size_t from, std::size_t to) const {
    const std::string_view bytes(buffer_.get(), to);
    if (const std::size_t zero = bytes.find('\0', from); zero != bytes.npos) {
        fail("{}:{}: not plain text; save it as UTF-8, and compress it only with gzip", name_,
             std::ranges::count(bytes.substr(0, zero), '\n') + 1);
    }
}

void TextFile::finish(std::size_t size) {
    std::memset(buffer_.get() + size, 0, padding);
    text_ = {buffer_.get(), size};
    if (text_.starts_with("\xEF\xBB\xBF")) {
        text_.remove_prefix(3);
    }
    if (text_.find('\n') == std::string_view::npos) {
        std::replace(buffer_.get(), buffer_.get() + size, '\r', '\n');
    }
}

bool LineReader::next() {
    if (rest_.empty()) {
        return false;
    }
    const std::size_t end = std::min(rest_.find('\n'), rest_.size());
    line_ = rest_.substr(0, end);
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
    while (line_.ends_with('\r')) {
        line_.remove_suffix(1);
    }
    ++number_;
    return true;
}

bool starts_with_cell_error(std::string_view text) {
    return std::ranges::any_of(std::array{"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"},
                               [&](const char* error) { return text.starts_with(error); });
}

void split_fields(std::string_view line, std::vector<std::string_view>& fields) {
    const auto in_row = [&](std::size_t at) {
        return at < line.size() && (!starts_comment(line[at]) || starts_with_cell_error(line.substr(at)));
    };
    fields.clear();
    for (std::size_t at = 0; in_row(at);) {
        const std::size_t start = at;
        while (in_row(at) && !is_separator(line[at])) {
            ++at;
        }
        if (at > start) {
            fields.push_back(line.substr(start, at - start));
        } else {
            ++at;
        }
    }
}

bool LineReader::next_row() {
    fields_.clear();
    while (fields_.empty() && next()) {
        split_fields(line_, fields_);
    }
    return !fields_.empty();
}

bool LineReader::last_row() {
    fields_.clear();
    while (fields_.empty() && !rest_.empty()) {
        const std::size_t start = rest_.rfind('\n') + 1;
        line_ = rest_.substr(start, rest_.find_last_not_of('\r') + 1 - start);
        rest_ = rest_.substr(0, start == 0 ? 0 : start - 1);
        split_fields(line_, fields_);
    }
    return !fields_.empty();
}

std::int64_t LineReader::whole_number(std::string_view field, const char* what, std::int64_t low,
                                      std::int64_t high) const {
    const auto value = to_whole_number(field);
    if (!value || *value < low || *value > high) {
        fail("expected {}, a whole number from {} to {}, but found {}", what, low, high,
             field.empty() ? "nothing" : quoted(field));
    }
    return *value;
}
} // namespace topomgr
