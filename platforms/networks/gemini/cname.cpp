#include "platforms/networks/gemini/cname.hpp"

#include <fmt/core.h>

#include <cctype>
#include <charconv>

namespace topomgr {
std::optional<Cname> Cname::parse(std::string_view text) {
    const auto field = [&](char letter, int& value) {
        if (text.size() < 2 || std::tolower(static_cast<unsigned char>(text[0])) != letter ||
            text[1] == '-') {
            return false;
        }
        const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), value);
        text.remove_prefix(end - text.data());
        return error == std::errc{};
    };
    Cname name;
    const bool whole = field('c', name.column) && field('-', name.row) && field('c', name.cage) &&
                       field('s', name.slot) && field('n', name.node) && text.empty();
    return whole ? std::optional(name) : std::nullopt;
}

std::string Cname::text() const {
    return fmt::format("c{}-{}c{}s{}n{}", column, row, cage, slot, node);
}

std::string nid_host_name(int nid) {
    return fmt::format("nid{:05}", nid);
}
} // namespace topomgr
