#include "platforms/descriptions/infiniband/infiniband.hpp"
#include "platforms/descriptions/infiniband/subnet.hpp"
#include "topomgr/support/hexadecimal.hpp"
#include "topomgr/support/words.hpp"

namespace topomgr {
namespace {
using Kind = Subnet::Kind;
constexpr auto npos = std::string_view::npos;

Kind kind_named(std::string_view word, std::initializer_list<std::pair<std::string_view, Kind>> names) {
    const auto* const found =
        std::ranges::find_if(names, [&](const auto& name) { return same_word(name.first, word); });
    return found == names.end() ? Kind::unknown : found->second;
}

/// The kind of device that a line such as `Switch 36 "S-..."` declares.
Kind declared_kind(std::string_view line) {
    const Kind kind = kind_named(take_word(line), {{"Switch", Kind::network_switch},
                                                   {"Ca", Kind::adapter},
                                                   {"Hca", Kind::adapter},
                                                   {"Rt", Kind::router}});
    return kind != Kind::unknown && to_integer(take_word(line)) && take_word(line).starts_with('"')
               ? kind
               : Kind::unknown;
}

/// For the first word of the -p form.
Kind listed_kind(std::string_view word) {
    return kind_named(word, {{"SW", Kind::network_switch}, {"CA", Kind::adapter}, {"RT", Kind::router}});
}

bool is_port_list_line(std::string_view line) {
    return listed_kind(take_word(line)) != Kind::unknown && to_integer(take_word(line));
}

/// Removes everything up to the next `close` after `open`, and returns what is between the two.
std::string_view take_between(const LineReader& lines, std::string_view& text, char open, char close,
                              const char* what) {
    const std::size_t first = text.find(open);
    const std::size_t last = first == npos ? npos : text.find(close, first + 1);
    if (last == npos) {
        lines.fail("expected {} between {} and {}; is the line cut short?", what, open, close);
    }
    const std::string_view between = text.substr(first + 1, last - first - 1);
    text.remove_prefix(last + 1);
    return between;
}

int port_number(const LineReader& lines, std::string_view text) {
    return static_cast<int>(lines.whole_number(text, "a port", 0, Wiring::no_port - 1));
}

int lid_number(const LineReader& lines, std::string_view text) {
    return static_cast<int>(lines.whole_number(text, "a LID", 0, UINT16_MAX));
}

/// "4xQDR" as 4 and "QDR"; a width of 0 for any other word.
std::pair<int, std::string_view> parse_speed(std::string_view word) {
    constexpr int widest = 12;
    const std::size_t x = word.find_first_of("xX");
    const auto width = x == npos ? std::nullopt : parse_index(word.substr(0, x), widest + 1);
    return {width.value_or(0), width ? word.substr(x + 1) : ""};
}

/// A comment's description, and the words on either side of it.
struct Comment {
    std::string_view before;
    std::string_view description;
    std::string_view after;

    Comment(const LineReader& lines, std::string_view rest) {
        rest.remove_prefix(std::min(rest.find('#'), rest.size()));
        const std::size_t open = rest.find('"');
        const std::size_t close = rest.rfind('"');
        if (open == npos) {
            after = rest;
            return;
        }
        if (open == close) {
            lines.fail("this description lacks its closing quote; is the line cut short?");
        }
        before = rest.substr(0, open);
        description = trim(rest.substr(open + 1, close - open - 1));
        after = rest.substr(close + 1);
    }
};

/// Each end is a device and its port.
void connect(const LineReader& lines, Subnet& subnet, std::pair<int, int> near, std::pair<int, int> far,
             std::pair<int, std::string_view> speed) {
    try {
        subnet.connect(near.first, near.second, far.first, far.second, speed.first, speed.second);
    } catch (const InputError& error) {
        lines.fail("{}", error.what());
    }
}

int read_declaration(const LineReader& lines, Kind kind, Subnet& subnet) {
    std::string_view rest = lines.line();
    const int index = subnet.find(take_between(lines, rest, '"', '"', "the device's id"));
    Subnet::Device& device = subnet[index];
    device.kind = kind;
    device.declared = true;
    // A file written for ibsim has names in place of ids, and no comments.
    device.description = rest.find('"') == npos ? device.id : Comment(lines, rest).description;
    return index;
}

/// [1](guid) "S-..."[2](guid)  # lid 5 lmc 0 "description" lid 2 4xSDR
void read_cable(const LineReader& lines, int device, Subnet& subnet) {
    std::string_view rest = lines.line();
    const int number = port_number(lines, take_between(lines, rest, '[', ']', "a port"));
    const std::string_view peer_id = take_between(lines, rest, '"', '"', "the id of the cable's far end");
    const int peer_port = port_number(lines, take_between(lines, rest, '[', ']', "the far end's port"));
    const int peer = subnet.find(peer_id);
    const Comment comment(lines, rest);
    Subnet::Device& far = subnet[peer];
    if (far.kind == Kind::unknown) {
        far.kind = kind_named(peer_id.substr(0, 2), {{"S-", Kind::network_switch}, {"H-", Kind::adapter}});
    }
    if (!comment.description.empty()) {
        far.description_at_peer = comment.description;
    }
    std::pair<int, std::string_view> speed;
    const auto read_words = [&](std::string_view words, int owner, int port) {
        for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) {
            if (same_word(word, "lid")) {
                subnet.port(owner, port).lid = lid_number(lines, take_word(words));
            } else if (speed.first == 0) {
                speed = parse_speed(word);
            }
        }
    };
    read_words(comment.before, device, number);
    read_words(comment.after, peer, peer_port);
    connect(lines, subnet, {device, number}, {peer, peer_port}, speed);
}

/// CA 134 1 0x7cfe... 4x EDR - SW 1719 10 0x7cfe... ( 'o0001 HCA-1' - 'leaf1' )
void read_listed_port(const LineReader& lines, Subnet& subnet) {
    std::string_view rest = lines.line();
    const auto read_end = [&] {
        const Kind kind = listed_kind(take_word(rest));
        const int lid = lid_number(lines, take_word(rest));
        const int number = port_number(lines, take_word(rest));
        const std::string_view guid = take_word(rest);
        if (kind == Kind::unknown || !to_hexadecimal<std::uint64_t>(guid)) {
            lines.fail("expected SW or CA, a LID, a port and a GUID");
        }
        const int device = subnet.find(guid);
        subnet[device].kind = kind;
        subnet[device].declared = true;
        subnet.port(device, number).lid = lid;
        return std::pair(device, number);
    };
    const auto [device, number] = read_end();
    const std::size_t open = rest.find('\'');
    const std::size_t close = rest.rfind('\'');
    if (open == close) {
        lines.fail("expected a description in single quotes; is the line cut short?");
    }
    const std::string_view described = rest.substr(open + 1, close - open - 1);
    const std::size_t dash = rest.substr(0, open).find('-');
    if (dash == npos) {
        subnet[device].description = trim(described);
        return;
    }
    std::string_view speed = rest.substr(0, dash);
    const int width = parse_speed(take_word(speed)).first;
    rest.remove_prefix(dash + 1);
    const auto [peer, peer_port] = read_end();
    constexpr std::string_view between = "' - '";
    const std::size_t middle = described.find(between);
    if (middle == npos) {
        lines.fail("expected the descriptions of both ends; is the line cut short?");
    }
    subnet[device].description = trim(described.substr(0, middle));
    subnet[peer].description = trim(described.substr(middle + between.size()));
    connect(lines, subnet, {device, number}, {peer, peer_port}, {width, take_word(speed)});
}

bool is_cable_line(std::string_view line) {
    return line.starts_with('[') && to_integer(line.substr(1, line.find(']') - 1));
}
} // namespace

bool is_ibnetdiscover_line(std::string_view line) {
    return declared_kind(line) != Kind::unknown || is_port_list_line(line);
}

Wiring read_ibnetdiscover(const TextFile& file) {
    Subnet subnet;
    int device = -1;
    // Any other line is a comment, a GUID, a chassis's title, or a warning from the tool.
    for (LineReader lines(file); lines.next();) {
        if (is_cable_line(trim(lines.line()))) {
            if (device < 0) {
                lines.fail("this port belongs to no Switch or Ca line");
            }
            read_cable(lines, device, subnet);
        } else if (const Kind kind = declared_kind(lines.line()); kind != Kind::unknown) {
            device = read_declaration(lines, kind, subnet);
        } else if (is_port_list_line(lines.line())) {
            read_listed_port(lines, subnet);
        }
    }
    return in_context(file.name(), [&] { return subnet.wiring(); });
}
} // namespace topomgr
