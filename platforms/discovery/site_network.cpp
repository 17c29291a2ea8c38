#include "platforms/discovery/site_network.hpp"

#include "platforms/descriptions/cray/aries.hpp"
#include "platforms/descriptions/cray/cray_nodes.hpp"
#include "platforms/descriptions/cray/slingshot.hpp"
#include "platforms/descriptions/slurm/slurm.hpp"
#include "platforms/discovery/cray_libraries.hpp"
#include "platforms/discovery/registry.hpp"
#include "platforms/discovery/slurm_site.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/names.hpp"
#include "topomgr/support/words.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <fstream>
#include <set>

namespace topomgr {
namespace {
namespace fs = std::filesystem;
using slingshot::is_xname;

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
        std::optional<SiteNetwork> partial;
        for (const Source source :
             {&Search::cray_libraries, &Search::slurm_nodes, &Search::slurm_files, &Search::slingshot_names,
              &Search::aries_names, &Search::slurm_controller, &Search::slurm_addresses}) {
            if (std::optional<SiteNetwork> found = (this->*source)()) {
                const std::size_t known = count_hosts(found->plan);
                if (known == reports_.size()) {
                    return found;
                }
                passed_over_->push_back(fmt::format("{} has {} of the job's hosts", found->source,
                                                    known > 0 ? "only some" : "none"));
                partial = partial || known == 0 ? partial : std::move(found);
            }
        }
        // Using it names the host that it lacks.
        if (!partial && file_failure_) {
            std::rethrow_exception(file_failure_);
        }
        return partial;
    }

private:
    [[nodiscard]] std::size_t count_hosts(const MachinePlan& plan) const {
        std::set<std::string> names;
        const auto add = [&](const auto& host) { names.insert(lower_case(without_domain(host.name))); };
        if (const auto* wiring = std::get_if<Wiring>(&plan.network)) {
            std::ranges::for_each(wiring->hosts, add);
        } else if (const auto* listing = std::get_if<NodeListing>(&plan.network)) {
            std::ranges::for_each(listing->nodes, add);
        } else {
            return reports_.size();
        }
        return std::ranges::count_if(reports_, [&](const Report& report) {
            return names.contains(lower_case(without_domain(report.host)));
        });
    }

    /// The name in --topology, or else that of the job's partition.
    const std::string& topology() {
        if (!topology_) {
            topology_ = settings_.has("topology") ? settings_["topology"] : slurm_.partition_topology();
        }
        return *topology_;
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

    /// With dynamic topology the file may have no nodes, which is an error only if nothing else knows them.
    std::optional<SiteNetwork> slurm_files() try {
        for (const fs::path& folder : slurm_.folders()) {
            for (const std::string_view name : {"topology.yaml", "topology.conf"}) {
                if (!is_there(folder / name)) {
                    continue;
                }
                const TextFile file(folder / name);
                if (LineReader(file).next_row()) {
                    has_several_topologies_ = name == "topology.yaml";
                    return SiteNetwork{plan_machine_file(file, has_several_topologies_
                                                                   ? settings_.with("topology", topology())
                                                                   : settings_),
                                       fmt::format("Slurm ({})", file.name())};
                }
            }
        }
        return std::nullopt;
    } catch (const InputError& error) {
        passed_over_->emplace_back(error.what());
        file_failure_ = std::current_exception();
        return std::nullopt;
    }

    std::optional<SiteNetwork> slurm_nodes() {
        has_several_topologies_ = slurm_.places_nodes_itself();
        return has_several_topologies_ ? slurm_controller() : std::nullopt;
    }

    std::optional<SiteNetwork> slurm_controller() {
        constexpr const char* source = "Slurm (scontrol show topology)";
        try {
            const std::string name = has_several_topologies_ && is_host_name(topology()) ? topology() : "";
            const std::optional<std::string> answer = slurm_.ask("show topology " + name);
            if (!answer && slurm_.has_controller()) {
                fail("scontrol show topology failed");
            }
            const TextFile file(source, answer.value_or(""));
            if (LineReader lines(file); !lines.next_row() || !is_slurm_conf_line(lines.line())) {
                return std::nullopt;
            }
            SiteNetwork found{read_slurm_conf(file, environment_), source};
            if (auto* const wiring = std::get_if<Wiring>(&found.plan.network);
                wiring != nullptr && !name.empty()) {
                wiring->facts.push_back({"topology", name});
            }
            return found;
        } catch (const InputError& error) {
            passed_over_->emplace_back(error.what());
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
    SlurmSite slurm_{environment_};
    bool has_several_topologies_ = false;
    std::optional<std::string> topology_;
    std::exception_ptr file_failure_;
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
