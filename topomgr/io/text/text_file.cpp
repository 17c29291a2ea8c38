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
constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t chunk_bytes = 4 * mebibyte;

/// Refuses a file early, from how it expands so far, as holding all that fits the limits would take too much.
class SizeGuard {
public:
    /// `stored` is the size on disk, or 0 for a pipe.
    SizeGuard(gzFile file, std::size_t stored, std::int64_t most_bytes)
        : file_(file), stored_(static_cast<double>(stored)), most_bytes_(most_bytes) {}

    /// Call it before reading and after each chunk, with the bytes of text so far.
    void check(std::size_t bytes) {
        const auto size = static_cast<double>(bytes);
        const double offset = stored_ > 0 ? static_cast<double>(gzoffset(file_)) : 0;
        const double expansion = bytes >= 4 * chunk_bytes && offset > 0 ? size / offset : 1;
        if (std::max(size, expansion * stored_) > static_cast<double>(most_bytes_)) {
            fail("too large: the limit is {} bytes, after decompression", most_bytes_);
        }
        // A pipe has no offset, so all of its gzip data counts as repetitive.
        const double lately = (size - size_) / std::max(offset - offset_, 1.0);
        if (lately > usual_expansion && gzdirect(file_) == 0) {
            repetitive_ += size - size_;
            require_no_bomb(lately * (stored_ - offset));
        }
        size_ = size;
        offset_ = offset;
    }

private:
    /// Graphs and machines expand up to 40-fold, and only a dense matrix of mostly zeros passes this.
    static constexpr int usual_expansion = 100;
    static constexpr std::size_t most_repetitive = 256 * mebibyte;
    static constexpr std::size_t taken_on_trust = 64 * mebibyte;

    void require_no_bomb(double still_to_come) const {
        if (repetitive_ >= taken_on_trust && stored_ == 0) {
            fail("too large: the limit is {} MiB for gzip data from a pipe; decompress it first",
                 taken_on_trust / mebibyte);
        }
        if (repetitive_ >= taken_on_trust && repetitive_ + still_to_come > most_repetitive) {
            fail(
                "too large: the limit is {} MiB for gzip data that expands over {}-fold; decompress it first",
                most_repetitive / mebibyte, usual_expansion);
        }
    }

    gzFile file_;
    double stored_;
    std::int64_t most_bytes_;
    double repetitive_ = 0;
    // At the last check.
    double size_ = 0;
    double offset_ = 0;
};
} // namespace

TextFile::TextFile(const std::filesystem::path& path, std::int64_t most_bytes) : name_(path.string()) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), &gzclose);
    if (!file) {
        fail("{}: cannot open it: {}", name_, std::generic_category().message(errno));
    }
    std::error_code no_size;
    std::size_t stored = std::filesystem::file_size(path, no_size);
    stored = no_size ? 0 : stored;
    SizeGuard guard(file.get(), stored, most_bytes);
    std::size_t size = 0;
    const auto check_size = [&] { in_context(name_, [&] { guard.check(size); }); };
    check_size();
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
        check_size();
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
