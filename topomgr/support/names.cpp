#include "topomgr/support/names.hpp"

#include "topomgr/support/fail.hpp"
#include "topomgr/support/host_names.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <cstring>

namespace topomgr {
namespace {
constexpr std::size_t longest_name = 255;

/// A name that is not would change when the machine is saved.
bool is_utf8(std::string_view text) {
    return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size()) == text;
}
} // namespace

bool is_host_name(std::string_view text) {
    return !text.empty() && text.size() <= longest_name && text.front() != '-' &&
           std::ranges::all_of(text, is_host_character);
}

bool has_control_characters(std::string_view text) {
    return std::ranges::any_of(text, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; });
}

void require_plain_name(std::string_view name) {
    if (name.size() > longest_name || has_control_characters(name) || !is_utf8(name)) {
        fail("a name has at most {} bytes of UTF-8 and no line break or control character; found {}",
             longest_name, quoted(name));
    }
}

bool in_natural_order(const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
}
} // namespace topomgr
