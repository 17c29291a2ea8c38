#include "platforms/infiniband/infiniband.hpp"
#include "platforms/infiniband/subnet.hpp"
#include "platforms/words.hpp"

namespace topomgr {
namespace {
using Kind = Subnet::Kind;
constexpr auto npos = std::string_view::npos;

/// The kind of device that a line such as `Switch 36 "S-..."` declares.
Kind declared_kind(std::string_view line) {
    const std::string_view word = take_word(line);
    const Kind kind = word == "Switch"                ? Kind::network_switch
                      : word == "Ca" || word == "Hca" ? Kind::adapter
                      : word == "Rt"                  ? Kind::router
                                                      : Kind::unknown;
    return kind != Kind::unknown && to_integer(take_word(line)) && take_word(line).starts_with('"')
               ? kind
               : Kind::unknown;
}

/// The kind that the -p form's "SW", "CA" or "RT" stands for.
Kind listed_kind(std::string_view word) {
    return word == "SW"   ? Kind::network_switch
           : word == "CA" ? Kind::adapter
           : word == "RT" ? Kind::router
                          : Kind::unknown;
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
    const std::size_t x = word.find('x');
    const auto width = x == npos ? std::nullopt : parse_index(word.substr(0, x), widest + 1);
    return {width.value_or(0), width ? word.substr(x + 1) : ""};
}

/// A comment's description, and the words on either side of it.
struct Comment {
    std::string_view before;
    std::string_view description;
    std::string_view after;

    explicit Comment(std::string_view rest) {
        rest.remove_prefix(std::min(rest.find('#'), rest.size()));
        const std::size_t open = rest.find('"');
        const std::size_t close = rest.rfind('"');
        if (open == close) {
            after = rest;
            return;
        }
        before = rest.substr(0, open);
        description = trim(rest.substr(open + 1, close - open - 1));
        after = rest.substr(close + 1);
    }
};

int read_declaration(const LineReader& lines, Kind kind, Subnet& subnet) {
    std::string_view rest = lines.line();
    const int index = subnet.find(take_between(lines, rest, '"', '"', "the device's id"));
    Subnet::Device& device = subnet[index];
    device.kind = kind;
    device.declared = true;
    // A file written for ibsim has names in place of ids, and no comments.
    device.description = rest.find('"') == npos ? device.id : Comment(rest).description;
    return index;
}

/// [1](guid) "S-..."[2](guid)  # lid 5 lmc 0 "description" lid 2 4xSDR
void read_cable(const LineReader& lines, int device, Subnet& subnet) {
    std::string_view rest = lines.line();
    const int number = port_number(lines, take_between(lines, rest, '[', ']', "a port"));
    const std::string_view peer_id = take_between(lines, rest, '"', '"', "the id of the cable's far end");
    const int peer_port = port_number(lines, take_between(lines, rest, '[', ']', "the far end's port"));
    const int peer = subnet.find(peer_id);
    const Comment comment(rest);
    if (Subnet::Device& far = subnet[peer]; far.kind == Kind::unknown) {
        far.kind = peer_id.starts_with("S-")   ? Kind::network_switch
                   : peer_id.starts_with("H-") ? Kind::adapter
                                               : Kind::unknown;
        far.description = comment.description;
    }
    std::pair<int, std::string_view> speed;
    const auto read_words = [&](std::string_view words, int owner, int port) {
        for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) {
            if (word == "lid") {
                subnet.port(owner, port).lid = lid_number(lines, take_word(words));
            } else if (speed.first == 0) {
                speed = parse_speed(word);
            }
        }
    };
    read_words(comment.before, device, number);
    read_words(comment.after, peer, peer_port);
    try {
        subnet.connect(device, number, peer, peer_port, speed.first, speed.second);
    } catch (const InputError& error) {
        lines.fail("{}", error.what());
    }
}

/// CA 134 1 0x7cfe... 4x EDR - SW 1719 10 0x7cfe... ( 'o0001 HCA-1' - 'leaf1' )
void read_listed_port(const LineReader& lines, Subnet& subnet) {
    std::string_view rest = lines.line();
    const auto read_end = [&] {
        const Kind kind = listed_kind(take_word(rest));
        const int lid = lid_number(lines, take_word(rest));
        const int number = port_number(lines, take_word(rest));
        const std::string_view guid = take_word(rest);
        if (kind == Kind::unknown || !parse_hex(guid)) {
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
    const std::size_t dash = rest.substr(0, open).find(" - ");
    if (dash == npos) {
        subnet[device].description = trim(described);
        return;
    }
    std::string_view speed = rest.substr(0, dash);
    const int width = parse_speed(take_word(speed)).first;
    rest.remove_prefix(dash + 3);
    const auto [peer, peer_port] = read_end();
    constexpr std::string_view between = "' - '";
    const std::size_t middle = described.find(between);
    if (middle == npos) {
        lines.fail("expected the descriptions of both ends; is the line cut short?");
    }
    subnet[device].description = trim(described.substr(0, middle));
    subnet[peer].description = trim(described.substr(middle + between.size()));
    try {
        subnet.connect(device, number, peer, peer_port, width, take_word(speed));
    } catch (const InputError& error) {
        lines.fail("{}", error.what());
    }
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
    return subnet.wiring();
}
} // namespace topomgr
