#include "platforms/descriptions/slurm/slurm.hpp"
#include "platforms/descriptions/slurm/slurm_topology.hpp"
#include "topomgr/support/checked.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace topomgr {
namespace {
constexpr std::string_view blanks = " \t\r";
/// Of a file with all that it includes.
constexpr int most_conf_bytes = 1 << 25;
using Pairs = std::map<std::string, std::string>;

std::string without_comment(std::string_view line) {
    std::string text;
    for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) {
        at += line.substr(at).starts_with("\\#") ? 1 : 0;
        text += line[at];
    }
    return text.erase(text.find_last_not_of(blanks) + 1);
}

/// The current line, and those that a final backslash joins to it.
std::string logical_line(LineReader& lines) {
    std::string text = without_comment(lines.line());
    while ((text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1) {
        text.pop_back();
        if (!lines.next()) {
            break;
        }
        text += without_comment(lines.line());
    }
    return text;
}

/// With keys in lower case.
Pairs parse_pairs(std::string_view rest) {
    Pairs pairs;
    while (!(rest = trim(rest)).empty()) {
        const std::size_t equals = rest.find('=');
        const std::string_view key = trim(rest.substr(0, equals));
        if (equals == rest.npos || key.empty() || key.find_first_of(blanks) != key.npos) {
            fail("expected Key=Value, found {}", quoted(rest.substr(0, rest.find_first_of(blanks))));
        }
        rest = trim(rest.substr(equals + 1));
        const bool in_quotes = rest.starts_with('"');
        const std::size_t end =
            in_quotes ? rest.find('"', 1) : std::min(rest.find_first_of(blanks), rest.size());
        if (end == rest.npos) {
            fail("the value of {} lacks its closing quote", quoted(key));
        }
        const std::string_view value = in_quotes ? rest.substr(1, end - 1) : rest.substr(0, end);
        if (!pairs.emplace(lower_case(key), value == "(null)" ? "" : value).second) {
            fail("{} is given twice", quoted(key));
        }
        rest.remove_prefix(end + (in_quotes ? 1 : 0));
    }
    return pairs;
}

std::optional<std::string> take(Pairs& pairs, const std::string& key) {
    auto entry = pairs.extract(key);
    return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

/// In the name of an included file, %c stands for the cluster's.
std::string with_cluster_name(std::string_view name, const std::string& cluster) {
    const std::size_t mark = name.find("%c");
    if (mark == name.npos) {
        return std::string(name);
    }
    if (cluster.empty()) {
        fail("{} needs the cluster's name; set SLURM_CLUSTER_NAME", quoted(name));
    }
    constexpr std::size_t longest_path = 4096;
    within_limit(std::ssize(name), longest_path, "characters in a file's name");
    return std::string(name.substr(0, mark)) + cluster + with_cluster_name(name.substr(mark + 2), cluster);
}

class ConfReader {
public:
    SlurmTopology topology;

    explicit ConfReader(std::string cluster) : cluster_(std::move(cluster)) {}

    void read(const TextFile& file) {
        bytes_ += std::ssize(file.text());
        in_context(file.name(), [&] {
            within_limit(bytes_, most_conf_bytes, "bytes of Slurm's topology, with all that it includes");
        });
        for (LineReader lines(file); lines.next();) {
            if (const std::string_view start = trim(lines.line()); start.empty() || start.starts_with('#')) {
                continue;
            }
            const std::string where = lines.where();
            const std::string line = logical_line(lines);
            const std::string_view text = trim(line);
            const std::size_t gap = std::min(text.find_first_of(blanks), text.size());
            in_context(where, [&] {
                if (lower_case(text.substr(0, gap)) == "include") {
                    include(trim(text.substr(gap)));
                } else if (!is_title(text)) {
                    add_record(parse_pairs(text), where);
                }
            });
        }
    }

private:
    [[nodiscard]] int kinds() const {
        return int(!topology.switches.empty()) + int(!topology.blocks.empty()) + int(!topology.rings.empty());
    }

    [[nodiscard]] bool is_title(std::string_view line) const {
        return kinds() == 0 && line.find('=') == line.npos && !is_slurm_conf_line(line);
    }

    void include(std::string_view name) {
        constexpr int deepest = 8;
        constexpr int most = 4096;
        within_limit(++depth_, deepest, "files that include each other");
        within_limit(++included_, most, "included files");
        const auto path =
            std::filesystem::path(topology.where).parent_path() / with_cluster_name(name, cluster_);
        if (std::error_code absent; std::filesystem::is_other(path, absent)) {
            fail("{} is a device or a pipe, which cannot be included", quoted(name));
        }
        read(TextFile(path, most_conf_bytes));
        --depth_;
    }

    void add_record(Pairs pairs, const std::string& where) {
        // scontrol adds keys of its own, and lists all the nodes below a switch of any level.
        const bool from_scontrol =
            pairs.contains("level") || pairs.contains("blockindex") || pairs.contains("ringsize");
        if (pairs.contains("torusname")) {
            fail("scontrol does not show where a torus has its nodes; give topology.yaml instead");
        }
        const auto record = [&](std::string name) {
            const auto is_odd = [](unsigned char c) { return c == '=' || c < ' ' || c > '~'; };
            if (name.empty() || std::ranges::any_of(name, is_odd)) {
                fail("expected a name in ASCII, then a plain blank or tab; found {}", quoted(name));
            }
            return SlurmTopology::Record{where, std::move(name), take(pairs, "nodes").value_or("")};
        };
        if (const auto name = take(pairs, "switchname")) {
            SlurmTopology::Record& added = topology.switches.emplace_back(record(*name));
            added.switches = take(pairs, "switches").value_or("");
            if (!added.switches.empty() && !std::exchange(added.nodes, "").empty() && !from_scontrol) {
                fail("switch {} has both Nodes and Switches; give it one of them", quoted(*name));
            }
            take(pairs, "linkspeed");
        } else if (const auto block = take(pairs, "blockname")) {
            topology.blocks.push_back(record(*block));
        } else if (const auto ring = take(pairs, "ringname")) {
            topology.rings.push_back(record(*ring));
        }
        std::vector<int>& sizes = topology.block_sizes;
        if (const auto given = take(pairs, "blocksizes")) {
            sizes = parse_extents(*given, ',');
            topology.block_sizes_where = where;
        } else if (const auto shown = take(pairs, "blocksize"); shown && from_scontrol) {
            if (const int size = parse_extents(*shown).front(); std::ranges::count(sizes, size) == 0) {
                sizes.insert(std::ranges::upper_bound(sizes, size), size);
            }
            topology.block_sizes_where = where;
        }
        if (!pairs.empty() && !from_scontrol) {
            fail("unexpected key {}; a line starts with SwitchName, BlockName, BlockSizes or RingName, and "
                 "goes on with Nodes, Switches or LinkSpeed",
                 quoted(pairs.begin()->first));
        }
        within_limit(std::ssize(topology.switches) + std::ssize(topology.blocks) + std::ssize(topology.rings),
                     fabric_limits::switches, "switches");
        if (kinds() > 1) {
            fail("switches, blocks and rings cannot be mixed in one topology");
        }
    }

    std::string cluster_;
    int depth_ = 0;
    int included_ = 0;
    std::int64_t bytes_ = 0;
};
} // namespace

bool is_slurm_conf_line(std::string_view line) {
    line = trim(line);
    const std::string word = lower_case(line.substr(0, line.find_first_of(" \t=")));
    return word == "switchname" || word == "blockname" || word == "blocksizes" || word == "ringname" ||
           word == "torusname" || word == "include";
}

MachinePlan read_slurm_conf(const TextFile& file, const Environment& environment) {
    ConfReader reader(environment["SLURM_CLUSTER_NAME"]);
    reader.topology.where = file.name();
    reader.read(file);
    return plan_slurm_topology(reader.topology);
}
} // namespace topomgr
