#include "platforms/discovery/site_network.hpp"

#include "platforms/descriptions/cray/aries.hpp"
#include "platforms/descriptions/cray/cray_nodes.hpp"
#include "platforms/descriptions/cray/slingshot.hpp"
#include "platforms/descriptions/slurm/slurm.hpp"
#include "platforms/discovery/cray_libraries.hpp"
#include "platforms/discovery/registry.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/words.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <set>

namespace topomgr {
namespace {
namespace fs = std::filesystem;
using slingshot::is_xname;

fs::path system_path(const Environment& environment, const char* path) {
    return environment["TOPOMGR_SYSTEM_ROOT"] + path;
}

bool is_there(const fs::path& path) {
    std::error_code unreadable;
    return fs::exists(path, unreadable);
}

std::string first_word_in(const Environment& environment, const char* path) {
    std::string word;
    std::ifstream(system_path(environment, path)) >> word;
    return word;
}

/// A host and what it says of itself: "key=value" words.
struct Report {
    std::string host;
    std::string address;

    [[nodiscard]] std::string operator[](std::string_view key) const {
        std::string_view rest = address;
        for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
            if (word.substr(0, word.find('=')) == key) {
                return std::string(word.substr(std::min(key.size() + 1, word.size())));
            }
        }
        return {};
    }
};

/// Slurm reads the first that has a slurm.conf, so those come first.
std::vector<fs::path> slurm_folders(const Environment& environment) {
    if (const std::string file = environment["SLURM_CONF"]; !file.empty()) {
        return {fs::path(file).parent_path()};
    }
    std::vector folders{system_path(environment, "/etc/slurm"), system_path(environment, "/etc/slurm-llnl"),
                        system_path(environment, "/run/slurm/conf")};
    std::stable_partition(folders.begin(), folders.end(),
                          [](const fs::path& at) { return is_there(at / "slurm.conf"); });
    return folders;
}

class Search {
public:
    Search(std::span<const std::string> hosts, std::span<const std::string> addresses,
           const Settings& settings, std::vector<std::string>& passed_over)
        : settings_(settings),
          environment_(settings.environment()), own_{this_host_name(), local_network_address(environment_)},
          passed_over_(&passed_over) {
        std::set<std::string_view> seen;
        for (std::size_t index = 0; index < hosts.size(); ++index) {
            const std::string& host = hosts[index];
            const bool is_own =
                without_domain(host) == without_domain(own_.host) || own_["slurm"].ends_with("." + host);
            if (seen.insert(host).second) {
                reports_.push_back({host, index < addresses.size() ? addresses[index]
                                          : is_own                 ? own_.address
                                                                   : ""});
            }
        }
    }

    std::optional<SiteNetwork> run() {
        using Source = std::optional<SiteNetwork> (Search::*)();
        for (const Source source :
             {&Search::cray_libraries, &Search::slurm_files, &Search::slingshot_names, &Search::aries_names,
              &Search::slurm_controller, &Search::slurm_addresses}) {
            if (std::optional<SiteNetwork> found = (this->*source)()) {
                if (has_any_host(found->plan)) {
                    return found;
                }
                passed_over_->push_back(found->source + " has none of the job's hosts");
            }
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] bool has_any_host(const MachinePlan& plan) const {
        std::set<std::string> names;
        for (const Report& report : reports_) {
            names.insert(lower_case(without_domain(report.host)));
        }
        const auto is_wanted = [&](const auto& host) {
            return names.contains(lower_case(without_domain(host.name)));
        };
        const auto* wiring = std::get_if<Wiring>(&plan.network);
        const auto* listing = std::get_if<NodeListing>(&plan.network);
        return wiring != nullptr ? std::ranges::any_of(wiring->hosts, is_wanted)
                                 : listing == nullptr || std::ranges::any_of(listing->nodes, is_wanted);
    }

    /// Every host with the place that `place_of` gives it, unless one has none.
    template <class PlaceOf>
    [[nodiscard]] std::vector<PlacedHost> place_all(PlaceOf place_of) const {
        std::vector<PlacedHost> placed;
        for (const Report& report : reports_) {
            if (placed.emplace_back(PlacedHost{report.host, place_of(report)}).place.empty()) {
                return {};
            }
        }
        return placed;
    }

    std::optional<SiteNetwork> cray_libraries() {
        CrayCoordinates found = ask_cray_libraries();
        if (found.library.empty()) {
            return std::nullopt;
        }
        return SiteNetwork{{list_cray_nodes(std::move(found.nodes), found.extents)},
                           fmt::format("Cray's {} library", found.library)};
    }

    std::optional<SiteNetwork> slurm_files() {
        for (const fs::path& folder : slurm_folders(environment_)) {
            for (const char* name : {"topology.yaml", "topology.conf"}) {
                if (!is_there(folder / name)) {
                    continue;
                }
                const TextFile file(folder / name);
                if (LineReader(file).next_row()) {
                    return SiteNetwork{plan_machine_file(file, settings_),
                                       fmt::format("Slurm ({})", file.name())};
                }
            }
        }
        return std::nullopt;
    }

    /// Only inside a real job: elsewhere scontrol would search the network for a controller.
    std::optional<SiteNetwork> slurm_controller() {
        const bool is_configured = !environment_["SLURM_CLUSTER_NAME"].empty() ||
                                   std::ranges::any_of(slurm_folders(environment_), [](const fs::path& at) {
                                       return is_there(at / "slurm.conf");
                                   });
        if (environment_["SLURM_JOB_ID"].empty() || !is_configured) {
            return std::nullopt;
        }
        // These variables would cut its lines short, or change their format.
        std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(
            popen("unset SLURM_TOPO_LEN SLURM_JSON SLURM_YAML; scontrol show topology </dev/null 2>/dev/null",
                  "re"),
            &pclose);
        if (!output) {
            return std::nullopt;
        }
        constexpr const char* source = "Slurm (scontrol show topology)";
        try {
            const TextFile file(fmt::format("/dev/fd/{}", fileno(output.get())));
            if (LineReader lines(file); !lines.next_row() || !is_slurm_conf_line(lines.line())) {
                return std::nullopt;
            }
            if (pclose(output.release()) > 0) {
                fail("it failed part of the way");
            }
            return SiteNetwork{read_slurm_conf(file, environment_), source};
        } catch (const InputError& error) {
            passed_over_->push_back(fmt::format("{}: {}", source, error.what()));
            return std::nullopt;
        }
    }

    std::optional<SiteNetwork> slingshot_names() {
        const std::vector<PlacedHost> placed = place_all(
            [](const Report& report) { return is_xname(report.host) ? report.host : report["xname"]; });
        if (placed.empty()) {
            if (!own_["xname"].empty()) {
                passed_over_->emplace_back("/etc/cray/xname places this node only; give --machine a table of "
                                           "every host and its xname");
            }
            return std::nullopt;
        }
        return SiteNetwork{{slingshot::list_hosts(placed)},
                           is_xname(placed[0].host) ? "the hosts' xnames" : "/etc/cray/xname"};
    }

    std::optional<SiteNetwork> aries_names() {
        const auto place = Cname::parse(own_["cname"]);
        const auto nid = parse_nid(own_["nid"]);
        if (!place || !nid) {
            return std::nullopt;
        }
        const auto disagrees = [](const Report& report) {
            const auto its_place = Cname::parse(report["cname"]);
            const auto its_nid = parse_nid(report["nid"]);
            return its_place && its_nid && !aries::fits(*its_place, *its_nid);
        };
        if (disagrees(own_) || std::ranges::any_of(reports_, disagrees)) {
            passed_over_->emplace_back("/proc/cray_xt shows a Cray torus, but not its size; give it as "
                                       "--machine gemini:XxYxZ");
            return std::nullopt;
        }
        const std::vector<PlacedHost> placed = place_all([](const Report& report) {
            return parse_nid(without_domain(report.host)) ? report.host : report["nid"];
        });
        return placed.empty() ? std::nullopt
                              : std::optional(SiteNetwork{{aries::list_hosts(placed)}, "/proc/cray_xt"});
    }

    std::optional<SiteNetwork> slurm_addresses() {
        std::vector<SlurmAddress> addresses;
        for (const Report& report : reports_) {
            if (report["slurm"].empty()) {
                if (!own_["slurm"].empty()) {
                    passed_over_->push_back(fmt::format("SLURM_TOPOLOGY_ADDR places this node only, at {}",
                                                        quoted(own_["slurm"])));
                }
                return std::nullopt;
            }
            addresses.push_back({report.host, report["slurm"], report["pattern"]});
        }
        constexpr const char* source = "Slurm (SLURM_TOPOLOGY_ADDR)";
        auto plan = in_context(source, [&] { return plan_slurm_addresses(addresses); });
        if (!plan) {
            passed_over_->emplace_back(
                "SLURM_TOPOLOGY_ADDR does not put every host on a switch or in a block");
            return std::nullopt;
        }
        return SiteNetwork{std::move(*plan), source};
    }

    const Settings& settings_;
    const Environment& environment_;
    Report own_;
    std::vector<Report> reports_;
    std::vector<std::string>* passed_over_;
};
} // namespace

std::string local_network_address(const Environment& environment) {
    const std::string pattern = environment["SLURM_TOPOLOGY_ADDR_PATTERN"];
    const std::string slurm = environment["SLURM_TOPOLOGY_ADDR"];
    const bool has_switches = pattern != "node" && slurm.find('.') != std::string::npos;
    const std::array<std::pair<const char*, std::string>, 5> parts{{
        {"slurm", has_switches ? slurm : ""},
        {"pattern", has_switches ? pattern : ""},
        {"xname", first_word_in(environment, "/etc/cray/xname")},
        {"nid", first_word_in(environment, "/proc/cray_xt/nid")},
        {"cname", first_word_in(environment, "/proc/cray_xt/cname")},
    }};
    std::string address;
    for (const auto& [key, value] : parts) {
        if (!value.empty()) {
            address += fmt::format("{}{}={}", address.empty() ? "" : " ", key, value);
        }
    }
    return address;
}

std::optional<SiteNetwork> discover_network(std::span<const std::string> hosts,
                                            std::span<const std::string> addresses, const Settings& settings,
                                            std::vector<std::string>& passed_over) {
    return hosts.empty() ? std::nullopt : Search(hosts, addresses, settings, passed_over).run();
}
} // namespace topomgr
