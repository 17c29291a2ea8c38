#include "topomgr/report/report.hpp"

#include "topomgr/report/hardware.hpp"
#include "topomgr/report/placement.hpp"

#include <algorithm>
#include <deque>

namespace topomgr {
/// With the word TOPOMGR_DATA where the packets go.
std::string report_page();

namespace report {
namespace {
/// A page lists fewer flows until it is this small, unless its loads alone take nearly all of that.
constexpr std::size_t page_bytes = 10'000'000;
constexpr std::size_t least_room_for_flows = 1'000'000;
constexpr std::size_t fewest_flows = 1 << 12;
/// A browser goes through so many in a small part of a second.
constexpr std::size_t most_flows = 1 << 20;

Json describe_score(const Score& score) {
    return {{"seconds", score.time->seconds},
            {"limitedBy", limit_names[int(score.time->limited_by)]},
            {"hopBytes", std::to_string(score.hops.hop_bytes)},
            {"offNodeBytes", std::to_string(score.hops.off_node_bytes)},
            {"maxLinkLoad", std::to_string(score.links->max_link_load)}};
}

Json describe_traffic(const Pattern& traffic, Packet& packet) {
    Json phases;
    for (const Phase& phase : traffic.phases()) {
        Json& entry = phases.emplace_back(Json{{"name", phase.name},
                                               {"repeats", phase.repeats},
                                               {"overlaps", phase.start != PhaseStart::after_all},
                                               {"unitBytes", phase.unit_bytes}});
        if (const auto* call = std::get_if<Collective>(&phase.work)) {
            entry["operation"] = operation_names[int(call->operation)];
            const Groups& groups = call->groups;
            std::vector<std::int32_t> members(groups.member_count());
            for (int index = 0; index < groups.member_count(); ++index) {
                members[index] = groups.member(index / groups.size, index % groups.size);
            }
            entry["groups"] = {{"size", groups.size}, {"members", packet.column(members)}};
        }
    }
    return phases;
}

/// The flows, and the hardware that they and the loads have named, in at most `room` bytes if it can be done.
std::string pack_flows(std::deque<Placement>& placements, Catalog& catalog, const TimeModel& model,
                       std::size_t room) {
    std::size_t most = 0;
    for (const Placement& placement : placements) {
        most = std::max(most, std::min(placement.flow_count(), most_flows));
    }
    while (true) {
        Packet packet;
        RouteBook book;
        Json data;
        data["allRoutes"] = book.add_all(catalog, model, packet);
        for (Placement& placement : placements) {
            data["flows"].push_back(placement.describe_flows(most, book, packet));
        }
        data["book"] = book.describe(packet);
        data["hardware"] = describe_hardware(catalog, model, packet);
        std::string packed = packet.pack(data);
        if (packed.size() <= room || most <= fewest_flows) {
            return packed;
        }
        // A little less than in proportion, since not all of it shrinks.
        most = std::max(fewest_flows, most * room / packed.size() * 3 / 4);
    }
}

std::string pack_job(const Job& job, const Pattern& traffic, const std::optional<Job>& mapped,
                     std::size_t room) {
    std::vector<Mapping> mappings{job.placement_of(traffic)};
    const Job after = mapped ? job.placed(mapped->placement_of(traffic)) : job;
    const Comparison comparison = job.compare(traffic, after, Detail::time);
    Packet packet;
    Json data{{"leastSeconds", comparison.bounds.seconds},
              {"phases", describe_traffic(traffic, packet)},
              {"limits", limit_names},
              {"assumptions", job.network().assumptions()},
              {"doubts", job.doubts()}};
    data["scores"].push_back(describe_score(comparison.before));
    if (mapped) {
        data["verdict"] = {{"worthwhile", comparison.verdict->worthwhile},
                           {"reason", comparison.verdict->reason}};
        if (Mapping mapping = after.placement_of(traffic);
            !std::ranges::equal(mapping.slots(), mappings.front().slots())) {
            mappings.push_back(std::move(mapping));
            data["scores"].push_back(describe_score(comparison.after));
        }
    }

    const Seating seating(job.allocation(), mappings);
    Catalog catalog{seating};
    std::deque<Placement> placements;
    for (const Mapping& mapping : mappings) {
        data["placements"].push_back(
            placements.emplace_back(traffic, mapping, job.model(), catalog).describe_phases(packet));
    }
    const std::string loads = packet.pack(data) + ' ';
    const std::size_t left = std::max(room - std::min(room, loads.size()), least_room_for_flows);
    return loads + pack_flows(placements, catalog, job.model(), left);
}
} // namespace
} // namespace report

std::string format_report(const Job& job, const std::optional<Pattern>& traffic,
                          const std::optional<Job>& after) {
    const Pattern shown = traffic ? *traffic : TaskGraph::from_edges(job.placement().task_count(), {});
    std::string page = report_page();
    constexpr std::string_view marker = "TOPOMGR_DATA";
    return page.replace(page.find(marker), marker.size(),
                        report::pack_job(job, shown, after, report::page_bytes - page.size()));
}
} // namespace topomgr
