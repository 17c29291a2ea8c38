#include "topomgr/io/export_file.hpp"

#include "topomgr/cost.hpp"
#include "topomgr/detail/checked.hpp"
#include "topomgr/io/detail/exporters.hpp"

#include <fmt/format.h>

namespace topomgr {
std::string xml_text(std::string_view text) {
    std::string result;
    for (const unsigned char c : text) {
        const bool special = c == '<' || c == '>' || c == '&' || c == '"';
        result +=
            special ? fmt::format("&#{};", int{c}) : std::string(1, c < ' ' ? ' ' : static_cast<char>(c));
    }
    return result;
}

std::vector<std::string> export_formats() {
    return {"simgrid", "simgrid-hosts", "graphml", "dot"};
}

std::string format_export(std::string_view format, const TopoManager& job, const TimeModel& model,
                          const std::optional<TaskGraph>& traffic) {
    const Allocation& allocation = job.allocation();
    if (format == "simgrid-hosts") {
        std::string hosts;
        for (int rank = 0; rank < job.rank_count(); ++rank) {
            hosts.append(allocation.host(job.node_of(rank))).append("\n");
        }
        return hosts;
    }
    within_limit(allocation.network().link_count(), 1 << 23, "links to export");
    if (format == "simgrid") {
        return format_simgrid_platform(allocation, model);
    }
    if (format != "graphml" && format != "dot") {
        fail("unknown export format {}; the formats are {}", quoted(format),
             fmt::join(export_formats(), ", "));
    }
    const auto loads =
        traffic ? link_loads(*traffic, allocation, job.mapping()) : std::vector<std::int64_t>{};
    return format == "dot" ? format_dot(job, model, loads) : format_graphml(job, model, loads);
}
} // namespace topomgr
