#include "platforms/descriptions/slurm/slurm.hpp"
#include "platforms/descriptions/slurm/slurm_topology.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/names.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

namespace topomgr {
namespace {
/// The parser needs about a hundred times a file's size in memory, and scans all open brackets before it
/// checks their depth.
void require_parsable_size(const TextFile& file) {
    constexpr int most_bytes = 1 << 22;
    constexpr int most_brackets = 64;
    constexpr std::size_t deepest_indent = 256;
    in_context(file.name(), [&] { within_limit(std::ssize(file.text()), most_bytes, "bytes of YAML"); });
    int open = 0;
    for (LineReader lines(file); lines.next();) {
        const std::string_view line = trim(lines.line()).starts_with('#') ? "" : lines.line();
        for (std::size_t at = 0; at < line.size() && open <= most_brackets; ++at) {
            open += line[at] == '[' || line[at] == '{'                 ? 1
                    : open > 0 && (line[at] == ']' || line[at] == '}') ? -1
                                                                       : 0;
        }
        if (const std::size_t indent = line.find_first_not_of(" -?:");
            open > most_brackets || (indent != line.npos && indent > deepest_indent)) {
            lines.fail("nested too deeply: the limits are {} brackets and an indent of {}", most_brackets,
                       deepest_indent);
        }
    }
}

/// The file that nodes come from, and how much more may be read from it. Aliases could otherwise make a small
/// file stand for any amount.
class Document {
public:
    explicit Document(const TextFile& file) : file_(file), left_(allowance + 2 * std::ssize(file.text())) {}

    [[nodiscard]] const std::string& name() const { return file_.name(); }
    void charge(std::size_t amount) {
        if ((left_ -= static_cast<std::int64_t>(amount)) < 0) {
            fail("{}: its aliases repeat too much", name());
        }
    }

private:
    static constexpr std::int64_t allowance = 1 << 18;
    const TextFile& file_;
    std::int64_t left_;
};

/// A YAML node that knows its file, and blames errors on its line.
class Item {
public:
    Item(const YAML::Node& node, Document& document) : node_(node), document_(&document) {}

    [[nodiscard]] std::string where() const {
        return fmt::format("{}:{}", document_->name(), std::max(node_.Mark().line, 0) + 1);
    }
    [[nodiscard]] bool has(const char* key) const {
        document_->charge(node_.IsMap() ? node_.size() / usual_keys : 0);
        return node_.IsMap() && node_[key].IsDefined() && !node_[key].IsNull();
    }
    /// Neither absent, nor false, nor an empty map.
    [[nodiscard]] bool is_set(const char* key) const {
        return has(key) && (node_[key].IsScalar() ? is_true(key) : node_[key].size() > 0);
    }
    /// For a map that lacks an optional key: any but the `known` ones is then likely that key, misspelt.
    /// Elsewhere an unknown key may be a newer Slurm's, and is passed over.
    void require_only(std::initializer_list<std::string_view> known) const {
        document_->charge(node_.size());
        for (const auto& entry : node_) {
            const Item key(entry.first, *document_);
            if (std::ranges::count(known, key.text()) == 0) {
                fail("{}: unknown key {}; the keys are {}", key.where(), quoted(key.text()),
                     fmt::join(known, ", "));
            }
        }
    }
    [[nodiscard]] Item operator[](const char* key) const {
        if (!has(key)) {
            fail("{}: expected the key '{}' here", where(), key);
        }
        return {node_[key], *document_};
    }
    [[nodiscard]] std::vector<Item> items() const {
        if (!node_.IsSequence()) {
            fail("{}: expected a list", where());
        }
        document_->charge(node_.size());
        std::vector<Item> all;
        for (const YAML::Node& each : node_) {
            all.emplace_back(each, *document_);
        }
        return all;
    }
    [[nodiscard]] std::string text() const {
        if (!node_.IsScalar()) {
            fail("{}: expected a single value", where());
        }
        document_->charge(node_.Scalar().size());
        return node_.Scalar();
    }
    [[nodiscard]] std::string name() const {
        std::string found = text();
        in_context(where(), [&] { require_plain_name(found); });
        return found;
    }
    [[nodiscard]] std::string text_or_empty(const char* key) const {
        return has(key) ? (*this)[key].text() : "";
    }
    [[nodiscard]] bool is_true(const char* key) const { return has(key) && node_[key].as<bool>(); }
    [[nodiscard]] int number(int low) const {
        const auto value = to_integer(text());
        if (!value || *value < low || *value > limits::nodes) {
            fail("{}: expected a whole number from {} to {}, found {}", where(), low, limits::nodes,
                 quoted(text()));
        }
        return static_cast<int>(*value);
    }
    [[nodiscard]] std::array<int, 3> xyz(int low) const {
        return {(*this)["x"].number(low), (*this)["y"].number(low), (*this)["z"].number(low)};
    }

private:
    /// Looking a key up takes time in a map with more.
    static constexpr std::size_t usual_keys = 16;

    YAML::Node node_;
    Document* document_;
};

std::vector<SlurmTopology::Record> read_records(const Item& list, const char* name_key) {
    std::vector<SlurmTopology::Record> records;
    for (const Item& item : list.items()) {
        // Slurm ignores the children of a switch that has nodes.
        const std::string nodes = item.text_or_empty("nodes");
        records.push_back({item.where(), item[name_key].name(), nodes,
                           nodes.empty() ? item.text_or_empty("children") : ""});
        if (!item.has("nodes") && !item.has("children")) {
            item.require_only({name_key, "nodes", "children"});
        }
    }
    return records;
}

SlurmTopology::Torus read_torus(const Item& item) {
    SlurmTopology::Torus torus{item["name"].name(), item["dims"].xyz(1), {}};
    const std::string nodes = item.text_or_empty("nodes");
    if (!item.has("nodes") && !item.has("regions")) {
        item.require_only({"name", "dims", "nodes", "regions", "placements"});
    }
    if (!item.is_set("regions")) {
        torus.regions.push_back({item.where(), {}, torus.dims, nodes});
        return torus;
    }
    if (!nodes.empty()) {
        fail("{}: a torus has either nodes or regions, not both", item.where());
    }
    for (const Item& region : item["regions"].items()) {
        torus.regions.push_back(
            {region.where(), region["anchor"].xyz(0), region["dims"].xyz(1), region["nodes"].text()});
    }
    return torus;
}

MachinePlan plan_topology(const Item& item, std::vector<Fact> facts) {
    SlurmTopology topology;
    topology.where = item.where();
    topology.facts = std::move(facts);
    const std::array kinds{"tree", "block", "ring", "torus3d", "flat"};
    const auto given = std::ranges::count_if(kinds, [&](const char* key) { return item.is_set(key); });
    if (given > 1 || (given == 0 && !item.has("flat"))) {
        fail("{}: a topology has exactly one of {}", item.where(), fmt::join(kinds, ", "));
    }
    if (item.is_set("tree")) {
        topology.switches = read_records(item["tree"]["switches"], "switch");
    } else if (item.is_set("block")) {
        topology.blocks = read_records(item["block"]["blocks"], "block");
        if (item["block"].has("block_sizes")) {
            topology.block_sizes_where = item["block"]["block_sizes"].where();
            for (const Item& size : item["block"]["block_sizes"].items()) {
                topology.block_sizes.push_back(size.number(1));
            }
        } else {
            item["block"].require_only({"blocks", "block_sizes"});
        }
    } else if (item.is_set("ring")) {
        topology.rings = read_records(item["ring"]["rings"], "ring");
    } else if (item.is_set("torus3d")) {
        for (const Item& torus : item["torus3d"]["toruses"].items()) {
            topology.toruses.push_back(read_torus(torus));
        }
    } else {
        return {FlatNetwork{}};
    }
    return plan_slurm_topology(topology);
}

MachinePlan plan_chosen(const Item& document, const std::string& name) {
    const std::vector<Item> items = document.items();
    std::vector<std::string> names;
    for (const Item& item : items) {
        names.push_back(item["topology"].name());
    }
    const auto chosen = std::find_if(items.begin(), items.end(), [&](const Item& item) {
        return name.empty() ? item.is_true("cluster_default") : item["topology"].text() == name;
    });
    if (chosen == items.end() && (!name.empty() || items.empty())) {
        fail("{}: no topology is named {}; there are {}", document.where(), quoted(name),
             fmt::join(names, ", "));
    }
    const std::size_t index = chosen == items.end() ? 0 : chosen - items.begin();
    return plan_topology(
        items[index], {{"topology", names[index]}, {"topologies", fmt::format("{}", fmt::join(names, ","))}});
}
} // namespace

bool is_slurm_yaml_line(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t-[{\"'"), line.size()));
    return line.starts_with("topology:") || line.starts_with("topology\":") || line.starts_with("topology :");
}

MachinePlan read_slurm_yaml(const TextFile& file, const std::string& name) {
    require_parsable_size(file);
    Document document(file);
    try {
        return plan_chosen({YAML::Load(std::string(file.text())), document}, name);
    } catch (const YAML::Exception& error) {
        fail("{}:{}: not valid as Slurm's YAML: {}", file.name(), std::max(error.mark.line, 0) + 1,
             error.msg);
    }
}
} // namespace topomgr
