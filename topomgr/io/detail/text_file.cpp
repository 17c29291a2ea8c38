#include "topomgr/io/detail/text_file.hpp"

#include "topomgr/detail/strings.hpp"
#include "topomgr/limits.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace topomgr {
TextFile::TextFile(const std::filesystem::path& path) : name_(path.string()) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), &gzclose);
    if (!file) {
        fail("{}: cannot open it: {}", name_, std::generic_category().message(errno));
    }
    std::error_code no_size;
    const std::uintmax_t stored = std::filesystem::file_size(path, no_size);
    std::size_t size = 0;
    for (std::size_t room = no_size ? 1 << 16 : stored + 1; gzeof(file.get()) == 0; room *= 2) {
        if (room > 2 * limits::file_bytes || std::max(size, no_size ? 0 : stored) > limits::file_bytes) {
            fail("{}: too large: the limit is {} bytes, after decompression", name_, limits::file_bytes);
        }
        // realloc moves pages instead of copying them, and does not clear them.
        char* grown = static_cast<char*>(std::realloc(buffer_.get(), room + padding));
        if (grown == nullptr) {
            throw std::bad_alloc();
        }
        static_cast<void>(buffer_.release());
        buffer_.reset(grown);
        size += gzfread(grown + size, 1, room - size, file.get());
        int status = Z_OK;
        gzerror(file.get(), &status);
        if (status != Z_OK) {
            fail("{}: cannot read it: {}", name_,
                 status == Z_ERRNO ? std::generic_category().message(errno)
                                   : "its gzip data is damaged or cut short");
        }
    }
    std::memset(buffer_.get() + size, 0, padding);
    text_ = {buffer_.get(), size};
    if (text_.starts_with("\xEF\xBB\xBF")) {
        text_.remove_prefix(3);
    }
    if (text_.substr(0, 4096).find('\0') != std::string_view::npos) {
        fail("{}:1: not plain text; save it as UTF-8, and compress it only with gzip", name_);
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

bool LineReader::next_row() {
    fields_.clear();
    while (fields_.empty() && next()) {
        for (std::size_t at = 0; at < line_.size() && !starts_comment(line_[at]);) {
            const std::size_t start = at;
            while (at < line_.size() && !is_separator(line_[at]) && !starts_comment(line_[at])) {
                ++at;
            }
            if (at > start) {
                fields_.push_back(line_.substr(start, at - start));
            } else {
                ++at;
            }
        }
    }
    return !fields_.empty();
}

std::int64_t LineReader::whole_number(std::string_view field, const char* what, std::int64_t low,
                                      std::int64_t high) const {
    const auto value = to_whole_number(field);
    if (!value || *value < low || *value > high) {
        fail("expected {}, a whole number from {} to {}, but found {}", what, low, high, quoted(field));
    }
    return *value;
}
} // namespace topomgr
