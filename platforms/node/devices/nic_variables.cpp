#include "platforms/node/devices/nic_variables.hpp"

#include "topomgr/support/strings.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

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

/// The entry that names the port. Each is a name's prefix, or after a leading "=" a whole name, and may go on
/// with ":PORT:RAIL:PLANE".
std::optional<std::vector<std::string_view>> nccl_entry(std::string_view list, const std::string& port) {
    const bool is_exact = take_mark(list, '=');
    const std::vector<std::string_view> own = split(port, ':');
    for (const std::string_view entry : split(list, ',')) {
        const std::vector<std::string_view> parts = split(entry, ':');
        if (!parts[0].empty() && (is_exact ? own[0] == parts[0] : own[0].starts_with(parts[0])) &&
            (parts.size() < 2 || parts[1].empty() || parts[1] == own.back())) {
            return parts;
        }
    }
    return std::nullopt;
}

bool nccl_allows(std::string_view setting, const std::string& port) {
    const bool leaves_out = take_mark(setting, '^');
    return leaves_out != nccl_entry(setting, port).has_value();
}

std::string as_list(std::string_view /*setting*/, std::vector<std::string> values) {
    return fmt::format("{}", fmt::join(values, ","));
}

std::string nccl_narrowed(std::string_view setting, std::vector<std::string> ports) {
    for (std::string& port : ports) {
        const auto parts = nccl_entry(setting, port).value_or(std::vector<std::string_view>());
        for (std::size_t field = 2; field < parts.size(); ++field) {
            port.append(":").append(parts[field]);
        }
    }
    return "=" + as_list(setting, std::move(ports));
}

/// Entries such as "eth0" name interfaces for TCP.
std::string ucx_narrowed(std::string_view setting, std::vector<std::string> ports) {
    for (const std::string_view entry : split(setting.starts_with('^') ? "" : setting, ',')) {
        if (!entry.empty() && entry != "all" && entry.find_first_of(":_*") == entry.npos) {
            ports.emplace_back(entry);
        }
    }
    return as_list(setting, std::move(ports));
}

std::vector<std::string> nccl_files(const Environment& environment) {
    const std::string own = environment["NCCL_CONF_FILE"];
    return {own.empty() ? environment["HOME"] + "/.nccl.conf" : own,
            environment["TOPOMGR_SYSTEM_ROOT"] + "/etc/nccl.conf"};
}

std::vector<std::string> ucx_files(const Environment& environment) {
    return {"ucx.conf", environment["UCX_CONFIG_DIR"] + "/ucx.conf", environment["HOME"] + "/ucx.conf",
            environment["TOPOMGR_SYSTEM_ROOT"] + "/etc/ucx/ucx.conf"};
}

bool list_allows(std::string_view setting, const std::string& name) {
    return std::ranges::count(split(setting, ','), name) > 0;
}
} // namespace

const std::array<NicVariable, 3> nic_variables{{
    {"UCX_NET_DEVICES", verbs_port, ucx_allows, ucx_narrowed, ucx_files},
    {"NCCL_IB_HCA", verbs_port, nccl_allows, nccl_narrowed, nccl_files, true},
    {"FI_CXI_DEVICE_NAME", cassini_name, list_allows, as_list, nullptr},
}};

std::string NicVariable::setting(const Environment& environment) const {
    if (environment.find(name) || files == nullptr) {
        return environment[name];
    }
    for (const std::string& path : files(environment)) {
        std::error_code absent;
        std::ifstream file(std::filesystem::is_regular_file(path, absent) ? path : "");
        for (std::string line; std::getline(file, line);) {
            if (const std::size_t equals = line.find('=');
                equals != line.npos && trim(std::string_view(line).substr(0, equals)) == name) {
                return std::string(trim(std::string_view(line).substr(equals + 1)));
            }
        }
    }
    return "";
}

std::string verbs_port(const Device& nic) {
    const auto port = std::find_if(nic.os_names.begin(), nic.os_names.end(),
                                   [&](const std::string& name) { return name.starts_with(nic.name + ":"); });
    return port != nic.os_names.end() ? *port : "";
}

std::vector<bool> allowed_by_variables(const std::vector<Device>& devices, const Environment& environment) {
    std::vector<bool> is_allowed(devices.size(), true);
    for (const NicVariable& variable : nic_variables) {
        const std::string setting = variable.setting(environment);
        for (std::size_t index = 0; index < devices.size() && !setting.empty(); ++index) {
            const std::string value = variable.value_of(devices[index]);
            is_allowed[index] = is_allowed[index] && (value.empty() || variable.allows(setting, value));
        }
    }
    return is_allowed;
}
} // namespace topomgr
