#include "topomgr/cli/parameters.hpp"
#include "topomgr/cli/json.hpp"

namespace topomgr::cli {
Json describe_parameters(std::span<const Parameter> parameters) {
    Json rows = Json::array();
    for (const Parameter& parameter : parameters) {
        rows.push_back({{"name", parameter.name},
                        {"value", parameter.value},
                        {"unit", parameter.unit()},
                        {"origin", parameter.origin},
                        {"source", parameter.source}});
    }
    return rows;
}

void print_parameters(std::span<const Parameter> parameters) {
    Table rows{{"parameter", "value", "origin", "source"}};
    for (const Parameter& parameter : parameters) {
        const std::string unit = parameter.unit();
        rows.push_back(
            {parameter.name,
             unit.empty() ? fmt::format("{:.3g}", parameter.value) : with_unit(parameter.value, unit),
             parameter.origin, parameter.source});
    }
    print_table(rows);
}
} // namespace topomgr::cli
