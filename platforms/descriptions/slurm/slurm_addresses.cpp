#include "platforms/descriptions/slurm/slurm.hpp"
#include "platforms/descriptions/slurm/slurm_topology.hpp"
#include "topomgr/support/checked.hpp"

#include <map>
#include <set>

namespace topomgr {
namespace {
/// The switches of each level, top first, as host lists. Names may hold dots too, so the pattern says how
/// many levels there are, and each is given an equal number of pieces.
std::vector<std::string> levels_of(const SlurmAddress& place) {
    std::string_view switches = place.address;
    const bool ends_in_host = switches.ends_with("." + place.host);
    switches =
        switches.substr(0, ends_in_host ? switches.size() - place.host.size() - 1 : switches.rfind('.'));
    const std::vector<std::string_view> pieces = split(switches, '.');
    const std::size_t count = place.pattern.empty() ? pieces.size() : split(place.pattern, '.').size() - 1;
    if (count == 0 || pieces.size() % count != 0 || switches == place.address) {
        fail("cannot tell the switches in the address {}, with the pattern {}", quoted(place.address),
             quoted(place.pattern));
    }
    std::vector<std::string> levels(count);
    for (std::size_t piece = 0, each = pieces.size() / count; piece < pieces.size(); ++piece) {
        levels[piece / each].append(piece % each == 0 ? "" : ".").append(pieces[piece]);
    }
    std::erase(levels, "");
    return levels;
}
} // namespace

std::optional<MachinePlan> plan_slurm_addresses(std::span<const SlurmAddress> addresses) {
    SlurmTopology topology;
    topology.where = "SLURM_TOPOLOGY_ADDR";
    const bool in_blocks = addresses.front().pattern.starts_with("block");
    std::vector<SlurmTopology::Record>& records = in_blocks ? topology.blocks : topology.switches;
    std::map<std::string, std::size_t> record_named;
    // Most hosts repeat their neighbours' upper levels.
    std::set<std::pair<std::string, std::string>> joined;
    std::int64_t cables = 0;
    for (const SlurmAddress& place : addresses) {
        if (!place.pattern.empty() && !place.pattern.starts_with(in_blocks ? "block." : "switch.")) {
            return std::nullopt;
        }
        const std::vector<std::string> levels = levels_of(place);
        if (levels.empty()) {
            return std::nullopt;
        }
        for (std::size_t level = 0; level < levels.size(); ++level) {
            const bool is_leaf = level + 1 == levels.size();
            const std::string& below = is_leaf ? place.host : levels[level + 1];
            if (!is_leaf && !joined.emplace(levels[level], below).second) {
                continue;
            }
            const std::int64_t switches =
                within_limit(count_switches(levels[level]), fabric_limits::switches, "switches");
            cables = within_limit(cables + switches * (is_leaf ? 1 : count_switches(below)),
                                  fabric_limits::cables, "cables");
            for (const std::string& name : expand_switches(levels[level])) {
                const auto [entry, is_new] = record_named.emplace(name, records.size());
                SlurmTopology::Record& record =
                    is_new ? records.emplace_back(SlurmTopology::Record{topology.where, name})
                           : records[entry->second];
                (is_leaf ? record.nodes : record.switches) += below + ",";
            }
            within_limit(std::ssize(records), fabric_limits::switches, "switches");
        }
    }
    if (in_blocks) {
        topology.block_sizes = {1}; // an address does not say which blocks pair up
    }
    return plan_slurm_topology(topology);
}
} // namespace topomgr
