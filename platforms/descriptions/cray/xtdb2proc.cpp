#include "platforms/descriptions/cray/cray_files.hpp"
#include "platforms/descriptions/cray/cray_nodes.hpp"
#include "platforms/networks/gemini/cname.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/words.hpp"

namespace topomgr {
namespace {
/// Empty for a node that has no coordinates.
std::optional<SiteNode> read_node(const LineReader& lines) {
    const auto text = [&](std::string_view key) {
        for (const std::string_view field : lines.fields()) {
            if (same_word(field.substr(0, key.size()), key) && field.substr(key.size()).starts_with('=')) {
                return field.substr(key.size() + 1);
            }
        }
        lines.fail("this row has no {}; is it cut short?", key);
    };
    const auto number = [&](const char* key, std::int64_t high = UINT16_MAX) {
        return static_cast<int>(lines.whole_number(text(key), key, 0, high));
    };
    if (same_word(text("x_coord"), "null")) {
        return std::nullopt;
    }
    const Cname place{number("cab_position"), number("cab_row"), number("cage"), number("slot"),
                      number("cpu")};
    return SiteNode{nid_host_name(number("processor_id", limits::nodes / 2)),
                    place.text(),
                    {number("x_coord"), number("y_coord"), number("z_coord")},
                    0,
                    lower_case(text("processor_type")).find("compute") != std::string_view::npos};
}
} // namespace

bool is_xtdb2proc_line(std::string_view line) {
    const std::string lowered = line.find('=') == line.npos ? "" : lower_case(line);
    return lowered.find("processor_id=") != line.npos && lowered.find("x_coord=") != line.npos;
}

std::int64_t for_each_xtdb2proc_node(const TextFile& file,
                                     const std::function<void(SiteNode, const LineReader&)>& take) {
    std::int64_t unplaced = 0;
    std::int64_t usual_keys = 0;
    for (LineReader lines(file); lines.next_row();) {
        const std::int64_t keys = std::ranges::count_if(
            lines.fields(), [](std::string_view field) { return field.find('=') != field.npos; });
        if (usual_keys == 0 && keys <= 1) {
            continue; // a title
        }
        if (keys < usual_keys && lines.bytes_left() == 0) {
            lines.fail("this row has {} keys, and the first has {}; is it cut short?", keys, usual_keys);
        }
        usual_keys = usual_keys == 0 ? keys : usual_keys;
        if (auto node = read_node(lines)) {
            take(std::move(*node), lines);
        } else {
            ++unplaced;
        }
    }
    return unplaced;
}

NodeListing read_xtdb2proc(const TextFile& file) {
    std::vector<SiteNode> nodes;
    const std::int64_t unplaced = for_each_xtdb2proc_node(
        file, [&](SiteNode node, const LineReader&) { nodes.push_back(std::move(node)); });
    if (nodes.empty()) {
        fail("{}:1: no node in this file has coordinates", file.name());
    }
    NodeListing listing = list_cray_nodes(std::move(nodes));
    if (unplaced > 0) {
        listing.assumptions.push_back(fmt::format("{} nodes without coordinates are left out", unplaced));
    }
    return listing;
}
} // namespace topomgr
