#include "platforms/node/devices/nic_variables.hpp"

#include "topomgr/support/strings.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace topomgr {
namespace {
std::string cassini_name(const Device& nic) {
    const auto name =
        std::ranges::find_if(nic.os_names, [](const std::string& os) { return os.starts_with("cxi"); });
    return name != nic.os_names.end() ? *name : "";
}

bool take_mark(std::string_view& text, char mark) {
    const bool has_it = text.starts_with(mark);
    text.remove_prefix(has_it ? 1 : 0);
    return has_it;
}

/// "all", or ports such as "mlx5_0:1"; after "^", those to leave out.
bool ucx_allows(std::string_view setting, const std::string& port) {
    const bool leaves_out = take_mark(setting, '^');
    return leaves_out != std::ranges::any_of(split(setting, ','), [&](std::string_view entry) {
               return entry == "all" || entry == port.substr(0, port.find(':')) ||
                      fnmatch(std::string(entry).c_str(), port.c_str(), 0) == 0;
           });
}

/// Prefixes of names, each with a port or without. "^" turns it round, and "=" asks for whole names.
bool nccl_allows(std::string_view setting, const std::string& port) {
    const bool leaves_out = take_mark(setting, '^');
    const bool is_exact = take_mark(setting, '=');
    const std::vector<std::string_view> own = split(port, ':');
    return leaves_out != std::ranges::any_of(split(setting, ','), [&](std::string_view entry) {
               const std::vector<std::string_view> parts = split(entry, ':');
               return !parts[0].empty() && (is_exact ? own[0] == parts[0] : own[0].starts_with(parts[0])) &&
                      (parts.size() < 2 || parts[1].empty() || parts[1] == own.back());
           });
}

bool list_allows(std::string_view setting, const std::string& name) {
    return std::ranges::count(split(setting, ','), name) > 0;
}
} // namespace

const std::array<NicVariable, 3> nic_variables{{{"UCX_NET_DEVICES", "", verbs_port, ucx_allows},
                                                {"NCCL_IB_HCA", "=", verbs_port, nccl_allows},
                                                {"FI_CXI_DEVICE_NAME", "", cassini_name, list_allows}}};

std::string verbs_port(const Device& nic) {
    const auto port = std::find_if(nic.os_names.begin(), nic.os_names.end(),
                                   [&](const std::string& name) { return name.starts_with(nic.name + ":"); });
    return port != nic.os_names.end() ? *port : "";
}

bool is_allowed_by_variables(const Device& nic, const Environment& environment) {
    return std::ranges::all_of(nic_variables, [&](const NicVariable& variable) {
        const std::string setting = environment[variable.name];
        const std::string value = variable.value_of(nic);
        return setting.empty() || value.empty() || variable.allows(setting, value);
    });
}
} // namespace topomgr
