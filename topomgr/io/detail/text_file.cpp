#include "topomgr/io/detail/text_file.hpp"

#include "topomgr/detail/prefault.hpp"
#include "topomgr/detail/strings.hpp"
#include "topomgr/limits.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace topomgr {
namespace {
constexpr std::size_t chunk_bytes = 1 << 24;

/// Judges a large gzip file by how its start expands, to refuse it without holding all that fits the limit.
bool is_too_large(gzFile file, std::size_t bytes_read, std::uintmax_t bytes_stored) {
    const double expansion =
        bytes_read < chunk_bytes ? 1 : static_cast<double>(bytes_read) / static_cast<double>(gzoffset(file));
    return bytes_read > limits::file_bytes ||
           expansion * static_cast<double>(bytes_stored) > limits::file_bytes;
}
} // namespace

TextFile::TextFile(const std::filesystem::path& path) : name_(path.string()) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), &gzclose);
    if (!file) {
        fail("{}: cannot open it: {}", name_, std::generic_category().message(errno));
    }
    std::error_code no_size;
    std::uintmax_t stored = std::filesystem::file_size(path, no_size);
    stored = no_size ? 0 : stored;
    std::size_t size = 0;
    for (std::size_t room = 0; gzeof(file.get()) == 0;) {
        if (is_too_large(file.get(), size, stored)) {
            fail("{}: too large: the limit is {} bytes, after decompression", name_, limits::file_bytes);
        }
        if (size == room) {
            room = std::max<std::size_t>({2 * room, stored + 1, 4096});
            // realloc moves pages instead of copying them, and does not clear them.
            char* grown = static_cast<char*>(std::realloc(buffer_.get(), room + padding));
            if (grown == nullptr) {
                throw std::bad_alloc();
            }
            static_cast<void>(buffer_.release());
            buffer_.reset(grown);
        }
        const std::size_t wanted = std::min(room - size, chunk_bytes);
        prefault(buffer_.get() + size, wanted);
        size += gzfread(buffer_.get() + size, 1, wanted, file.get());
        int status = Z_OK;
        gzerror(file.get(), &status);
        if (status != Z_OK) {
            fail("{}: cannot read it: {}", name_,
                 status == Z_ERRNO ? std::generic_category().message(errno)
                                   : "its gzip data is damaged or cut short");
        }
        if (std::memchr(buffer_.get(), 0, std::min<std::size_t>(size, 4096)) != nullptr) {
            fail("{}:1: not plain text; save it as UTF-8, and compress it only with gzip", name_);
        }
    }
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

void split_fields(std::string_view line, std::vector<std::string_view>& fields) {
    fields.clear();
    for (std::size_t at = 0; at < line.size() && !starts_comment(line[at]);) {
        const std::size_t start = at;
        while (at < line.size() && !is_separator(line[at]) && !starts_comment(line[at])) {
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
