#include "topomgr/cli/command.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/rank_setup.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace topomgr::cli {
namespace {
Json describe(const TopoManager& job, int rank) {
    const Allocation& allocation = job.allocation();
    const Location at = job.locate(rank);
    const NodeId node = allocation.nodes()[at.node];
    Json row{{"rank", rank},
             {"host", allocation.host(at.node)},
             {"location", allocation.network().node_location(node)},
             {"coords", allocation.network().coordinates(node)},
             {"t", at.t},
             {"port", at.port},
             {"package", nullptr},
             {"die", nullptr},
             {"numa", nullptr},
             {"cores", Json::array()},
             {"cpus", Json::array()},
             {"nic_hops", nullptr},
             {"nic_hops_assumed", false},
             {"gpus", Json::array()},
             {"gpu_names", Json::array()},
             {"nic", nullptr},
             {"nic_name", nullptr}};
    if (const BoundNode* inside = allocation.inside(at.node)) {
        const int die = inside->die_of(at.place);
        const Binding& binding = inside->bindings[at.place];
        row["package"] = inside->layout->dies[die].package;
        row["die"] = die;
        row["numa"] = inside->layout->dies[die].numa;
        row["cores"] = binding.cores;
        row["cpus"] = binding.cpus;
        row["nic_hops"] = inside->nic_hops(at.place);
        row["nic_hops_assumed"] = inside->layout->nic_hops_assumed;
        const std::vector<Device>& devices = inside->layout->devices;
        for (const int gpu : binding.gpus) {
            row["gpus"].push_back(devices[gpu].id);
            row["gpu_names"].push_back(devices[gpu].name);
        }
        if (binding.nic) {
            row["nic"] = devices[*binding.nic].id;
            row["nic_name"] = devices[*binding.nic].name;
        }
    }
    return row;
}

std::string cell(const Json& value) {
    if (value.is_array()) {
        std::vector<std::string> parts;
        for (const Json& part : value) {
            parts.push_back(cell(part));
        }
        return fmt::format("{}", fmt::join(parts, ","));
    }
    if (value.is_object()) {
        std::string text;
        for (const auto& entry : value.items()) {
            text += entry.value().is_null() ? "" : fmt::format("{}={} ", entry.key(), cell(entry.value()));
        }
        return text;
    }
    return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump();
}

/// Leaves out the columns that are empty for every rank.
void print_text(const Json& ranks) {
    std::vector<std::vector<std::string>> rows(ranks.size() + 1);
    for (const auto& column : ranks.front().items()) {
        const std::string& key = column.key();
        const auto is_filled = [&](const Json& rank) { return !cell(rank[key]).empty(); };
        if (key == "nic_hops_assumed" || key == "cores" || key == "nic" ||
            std::none_of(ranks.begin(), ranks.end(), is_filled)) {
            continue;
        }
        rows[0].push_back(key);
        for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
            const bool assumed = key == "nic_hops" && ranks[rank]["nic_hops_assumed"] == true;
            const Json& value = ranks[rank][key];
            const std::string text =
                key == "cpus" ? format_cpu_list(value.get<std::vector<int>>()) : cell(value);
            rows[rank + 1].push_back(text.empty() ? "-" : text + (assumed ? " (assumed)" : ""));
        }
    }
    print_table(rows);
}

/// What `bind` sets; null for a variable that it removes.
Json variables_of(const TopoManager& job, int rank) {
    const Location at = job.locate(rank);
    Json variables = Json::object();
    if (const BoundNode* inside = job.allocation().inside(at.node)) {
        for (const auto& [name, value] : setup_of_slot(*inside, at.place).variables) {
            variables[name] = value ? Json(*value) : Json();
        }
    }
    return variables;
}

struct Ranks final : Command {
    void declare(Arguments& arguments) override {
        arguments.flag("--variables", "Also show the variables that bind would set", with_variables);
    }

    int run(const Context& context) override {
        const TopoManager job = make_topo_manager(context.job);
        Json ranks = Json::array();
        for (int rank = 0; rank < job.rank_count(); ++rank) {
            ranks.push_back(describe(job, rank));
            if (with_variables) {
                ranks.back()["variables"] = variables_of(job, rank);
            }
        }
        context.json ? print_json(ranks) : print_text(ranks);
        return 0;
    }

    bool with_variables = false;
};

const bool registered =
    register_command<Ranks>(20, "ranks", "Show where every rank sits, down to its die, CPUs, GPUs and NIC");
} // namespace
} // namespace topomgr::cli
