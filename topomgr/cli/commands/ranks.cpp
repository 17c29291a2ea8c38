#include "platforms/launch/slot_setup.hpp"
#include "topomgr/cli/command.hpp"
#include "topomgr/cli/json.hpp"
#include "topomgr/support/cpu_sets.hpp"

#include <fmt/format.h>

namespace topomgr::cli {
namespace {
Json describe_rank(const TopoManager& job, int rank) {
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
        const Binding& binding = inside->bindings[at.place];
        row["cores"] = binding.cores;
        row["cpus"] = binding.cpus;
        if (inside->is_bound(at.place)) {
            const int die = inside->die_of(at.place);
            row["package"] = inside->layout->dies[die].package;
            row["die"] = die;
            row["numa"] = inside->layout->dies[die].numa;
            row["nic_hops"] = inside->nic_hops(at.place);
            row["nic_hops_assumed"] = inside->layout->nic_hops_assumed;
        }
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

/// The table's columns for one rank: a heading and a text for each.
std::vector<std::pair<std::string, std::string>> cells_of(const Json& rank) {
    std::vector<std::pair<std::string, std::string>> cells;
    for (const auto& [key, value] : rank.items()) {
        if (key != "nic_hops_assumed" && key != "cores" && key != "nic") {
            const bool is_assumed = key == "nic_hops" && rank["nic_hops_assumed"] == true;
            const std::string text =
                key == "cpus" ? format_cpu_list(value.get<std::vector<int>>()) : cell(value);
            cells.emplace_back(key, text + (is_assumed && !text.empty() ? " (assumed)" : ""));
        }
    }
    return cells;
}

/// Leaves out the columns that are empty for every rank.
void print_ranks(std::size_t ranks, const std::function<Json(std::size_t)>& row_of) {
    const auto first = cells_of(row_of(0));
    Table rows(1);
    std::vector<bool> is_filled(first.size());
    for (const auto& column : first) {
        rows[0].push_back(column.first);
    }
    for (std::size_t rank = 0; rank < ranks; ++rank) {
        std::vector<std::string>& row = rows.emplace_back();
        for (const auto& [heading, text] : cells_of(row_of(rank))) {
            is_filled[row.size()] = is_filled[row.size()] || !text.empty();
            row.push_back(text.empty() ? "-" : text);
        }
    }
    for (auto column = std::ssize(first) - 1; column >= 0; --column) {
        for (std::size_t row = 0; row < rows.size() && !is_filled[column]; ++row) {
            rows[row].erase(rows[row].begin() + column);
        }
    }
    print_table(std::move(rows));
}

/// What `bind` sets; null for a variable that it removes.
Json variables_of(const TopoManager& job, int rank, const Settings& settings) {
    const Location at = job.locate(rank);
    Json variables = Json::object();
    if (const BoundNode* inside = job.allocation().inside(at.node)) {
        for (const auto& [name, value] :
             setup_of_slot(*inside, at.place, BindingPolicy(settings), settings.environment()).variables) {
            variables[name] = or_null(value);
        }
    }
    return variables;
}

struct Ranks final : Command {
    void declare(Arguments& arguments) override {
        arguments.flag("--variables", "Also show the variables that bind would set", with_variables);
        declare_json(arguments, json);
    }

    int run(const Settings& settings) override {
        const TopoManager ranks = Job(settings).ranks();
        const auto row_of = [&](std::size_t rank) {
            Json row = describe_rank(ranks, static_cast<int>(rank));
            if (with_variables) {
                row["variables"] = variables_of(ranks, static_cast<int>(rank), settings);
            }
            return row;
        };
        (json ? print_json_rows : print_ranks)(ranks.rank_count(), row_of);
        return 0;
    }

    bool with_variables = false;
    bool json = false;
};

const bool has_ranks = register_command<Ranks>({
    .order = 20,
    .name = "ranks",
    .summary = "Show where every rank sits, down to its die, CPUs, GPUs and NIC",
    .details = "CPUs and NUMA nodes have the operating system's numbers.",
    .example = "topomgr ranks --hosts 'n[1-2]' --ppn 4 --node-layout 'pack:2 core:2 pu:2'",
});
} // namespace
} // namespace topomgr::cli
