#include "platforms/slurm/slurm.hpp"
#include "platforms/slurm/slurm_topology.hpp"
#include "topomgr/limits.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

namespace topomgr {
namespace {
/// A YAML node that knows its file, and blames errors on its line.
class Item {
public:
    Item(const YAML::Node& node, const std::string& file) : node_(node), file_(&file) {}

    [[nodiscard]] std::string where() const {
        return fmt::format("{}:{}", *file_, std::max(node_.Mark().line, 0) + 1);
    }
    [[nodiscard]] bool has(const char* key) const {
        return node_.IsMap() && node_[key].IsDefined() && !node_[key].IsNull();
    }
    [[nodiscard]] Item operator[](const char* key) const {
        if (!has(key)) {
            fail("{}: expected the key '{}' here", where(), key);
        }
        return {node_[key], *file_};
    }
    [[nodiscard]] std::vector<Item> items() const {
        if (!node_.IsSequence()) {
            fail("{}: expected a list", where());
        }
        std::vector<Item> all;
        for (const YAML::Node& each : node_) {
            all.emplace_back(each, *file_);
        }
        return all;
    }
    [[nodiscard]] std::string text() const {
        if (!node_.IsScalar()) {
            fail("{}: expected a single value", where());
        }
        return node_.Scalar();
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
    YAML::Node node_;
    const std::string* file_;
};

std::vector<SlurmTopology::Record> read_records(const Item& list, const char* name_key) {
    std::vector<SlurmTopology::Record> records;
    for (const Item& item : list.items()) {
        if (item.has("nodes") && item.has("children")) {
            fail("{}: a switch has either nodes or children, not both", item.where());
        }
        records.push_back({item.where(), item[name_key].text(), item.text_or_empty("nodes"),
                           item.text_or_empty("children")});
    }
    return records;
}

SlurmTopology::Torus read_torus(const Item& item) {
    SlurmTopology::Torus torus{item["name"].text(), item["dims"].xyz(1), {}};
    if (!item.has("regions")) {
        torus.regions.push_back({item.where(), {}, torus.dims, item["nodes"].text()});
        return torus;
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
    if (std::count_if(kinds.begin(), kinds.end(), [&](const char* key) { return item.has(key); }) != 1) {
        fail("{}: a topology has exactly one of {}", item.where(), fmt::join(kinds, ", "));
    }
    if (item.has("tree")) {
        topology.switches = read_records(item["tree"]["switches"], "switch");
    } else if (item.has("block")) {
        topology.blocks = read_records(item["block"]["blocks"], "block");
        if (item["block"].has("block_sizes")) {
            topology.block_sizes_where = item["block"]["block_sizes"].where();
            for (const Item& size : item["block"]["block_sizes"].items()) {
                topology.block_sizes.push_back(size.number(1));
            }
        }
    } else if (item.has("ring")) {
        topology.rings = read_records(item["ring"]["rings"], "ring");
    } else if (item.has("torus3d")) {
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
        names.push_back(item["topology"].text());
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
    try {
        return plan_chosen({YAML::Load(std::string(file.text())), file.name()}, name);
    } catch (const YAML::Exception& error) {
        fail("{}:{}: not valid as Slurm's YAML: {}", file.name(), std::max(error.mark.line, 0) + 1,
             error.msg);
    }
}
} // namespace topomgr
