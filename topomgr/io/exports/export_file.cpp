#include "topomgr/io/exports/export_file.hpp"

#include "topomgr/io/exports/exporters.hpp"
#include "topomgr/scoring/prediction.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/host_names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace topomgr {
std::string without_controls(std::string_view text) {
    std::string result(text);
    std::ranges::replace_if(
        result, [](unsigned char c) { return c < ' '; }, ' ');
    return result;
}

std::string xml_text(std::string_view text) {
    std::string result;
    for (const char c : without_controls(text)) {
        const bool special = c == '<' || c == '>' || c == '&' || c == '"';
        result += special ? fmt::format("&#{};", int{c}) : std::string{c};
    }
    return result;
}

std::vector<std::string> export_formats() {
    return {"simgrid", "simgrid-hosts", "graphml", "dot"};
}

std::string format_export(std::string_view format, const TopoManager& job, const TimeModel& model,
                          const std::optional<Pattern>& traffic) {
    const Allocation& allocation = job.allocation();
    if (format == "simgrid-hosts") {
        std::string hosts;
        for (int rank = 0; rank < job.rank_count(); ++rank) {
            hosts.append(launchable_host(allocation.host(job.node_of(rank)))).append("\n");
        }
        return hosts;
    }
    constexpr int most_links = 1 << 23;
    within_limit(allocation.network().link_count(), most_links, "links to export");
    if (format == "simgrid") {
        return format_simgrid_platform(allocation, model);
    }
    if (format != "graphml" && format != "dot") {
        fail("unknown export format {}; the formats are {}", quoted(format),
             fmt::join(export_formats(), ", "));
    }
    const auto loads =
        traffic ? link_loads(*traffic, allocation, job.mapping(), model) : std::vector<std::int64_t>{};
    return format == "dot" ? format_dot(job, model, loads) : format_graphml(job, model, loads);
}
} // namespace topomgr
