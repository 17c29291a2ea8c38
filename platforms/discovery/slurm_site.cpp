#include "platforms/discovery/slurm_site.hpp"

#include "topomgr/support/names.hpp"
#include "topomgr/support/strings.hpp"
#include "topomgr/support/words.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>
#include <utility>

namespace topomgr {
namespace {
constexpr int most_slurm_bytes = 1 << 25;

bool is_plain_file(const std::filesystem::path& path) {
    std::error_code unreadable;
    return std::filesystem::is_regular_file(path, unreadable);
}

/// Of the word "KEY=VALUE" in a line.
std::optional<std::string> value_in(std::string_view line, std::string_view key) {
    for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
        if (const std::size_t equals = word.find('=');
            equals != word.npos && same_word(word.substr(0, equals), key)) {
            std::string value(trim(word.substr(equals + 1)));
            std::erase(value, '"');
            return value;
        }
    }
    return std::nullopt;
}
} // namespace

std::filesystem::path system_path(const Environment& environment, const char* path) {
    return environment["TOPOMGR_SYSTEM_ROOT"] + path;
}

SlurmSite::SlurmSite(const Environment& environment) : environment_(environment) {
    std::filesystem::path conf = environment["SLURM_CONF"];
    if (conf.empty()) {
        folders_ = {system_path(environment, "/etc/slurm"), system_path(environment, "/etc/slurm-llnl"),
                    system_path(environment, "/run/slurm/conf")};
        std::stable_partition(folders_.begin(), folders_.end(),
                              [](const auto& at) { return is_plain_file(at / "slurm.conf"); });
        conf = folders_.front() / "slurm.conf";
    } else {
        folders_ = {conf.parent_path()};
    }
    has_conf_ = is_plain_file(conf);
    read_conf(conf, 0);
}

/// The file is Slurm's to judge, so what cannot be read is left out.
void SlurmSite::read_conf(const std::filesystem::path& path, int depth) try {
    constexpr int deepest = 4;
    constexpr std::size_t most_lines = 1 << 18;
    if (depth > deepest || lines_.size() > most_lines || !is_plain_file(path)) {
        return;
    }
    const TextFile file(path, most_slurm_bytes);
    std::string whole;
    for (LineReader lines(file); lines.next();) {
        whole += trim(lines.line().substr(0, lines.line().find('#')));
        if (whole.ends_with('\\')) {
            whole.back() = ' ';
            continue;
        }
        const std::string line = lines_.emplace_back(std::exchange(whole, ""));
        if (std::string_view rest = line; same_word(take_word(rest), "include")) {
            read_conf(folders_.front() / trim(rest), depth + 1);
        }
    }
} catch (const InputError&) {
}

std::string SlurmSite::partition_topology() const {
    const std::string partition = environment_["SLURM_JOB_PARTITION"];
    std::string usual;
    for (const std::string& line : lines_) {
        const std::optional<std::string> name = value_in(line, "PartitionName");
        if (name && same_word(*name, "default")) {
            usual = value_in(line, "Topology").value_or(usual);
        } else if (name == partition) {
            return value_in(line, "Topology").value_or(usual);
        }
    }
    // It may have been made while Slurm ran.
    std::string shown = is_host_name(partition) ? ask("show partition " + partition).value_or("") : "";
    std::ranges::replace(shown, '\n', ' ');
    return value_in(shown, "Topology").value_or("");
}

bool SlurmSite::places_nodes_itself() const {
    return std::ranges::any_of(lines_, [](const std::string& line) {
        return value_in(line, "NodeName") && value_in(line, "Topology");
    });
}

bool SlurmSite::lays_out_by_topology() const {
    const bool is_turned_off = std::ranges::any_of(lines_, [](const std::string& line) {
        return lower_case(line).find("cr_no_dist_topo_block") != line.npos;
    });
    // "slurm 26.05.2"
    const std::string version = is_turned_off ? "" : ask("--version").value_or("");
    std::string_view rest = trim(version);
    return take_word(rest).starts_with("slurm") && !in_natural_order(std::string(take_word(rest)), "26.05");
}

bool SlurmSite::has_controller() const {
    return !environment_["SLURM_JOB_ID"].empty() &&
           (has_conf_ || !environment_["SLURM_CLUSTER_NAME"].empty());
}

std::optional<std::string> SlurmSite::ask(const std::string& words) const {
    if (!has_controller()) {
        return std::nullopt;
    }
    // These variables would cut its lines short, or change their format.
    const std::string command =
        fmt::format("unset SLURM_TOPO_LEN SLURM_JSON SLURM_YAML; scontrol {} </dev/null 2>/dev/null", words);
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(popen(command.c_str(), "re"), &pclose);
    if (!output) {
        return std::nullopt;
    }
    const TextFile file(fmt::format("/dev/fd/{}", fileno(output.get())), most_slurm_bytes);
    return pclose(output.release()) > 0 ? std::nullopt : std::optional(std::string(file.text()));
}
} // namespace topomgr
