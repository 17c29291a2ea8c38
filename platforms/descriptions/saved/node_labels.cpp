#include "platforms/descriptions/saved/node_labels.hpp"

#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/json.hpp"

#include <algorithm>
#include <map>

namespace topomgr {
namespace {
/// The switches above a host, from the top.
using Ancestors = std::vector<std::string>;

constexpr int deepest_tier = 15;

/// Each provider's keys, from the top. An NVLink domain comes last, as the nearest that two hosts can be.
std::vector<std::vector<std::string>> label_schemes() {
    std::vector<std::vector<std::string>> schemes(1);
    for (int tier = deepest_tier; tier >= 0; --tier) {
        schemes[0].push_back(fmt::format("fabric.topograph.run/tier-{}", tier));
    }
    const auto add = [&](const std::string& prefix, std::initializer_list<const char*> levels) {
        std::vector<std::string>& keys = schemes.emplace_back();
        for (const char* level : levels) {
            keys.push_back(prefix + level);
        }
    };
    add("network.topology.nvidia.com/", {"datacenter", "spine", "block"});
    add("cloud.google.com/gce-topology-", {"block", "subblock"});
    add("topology.k8s.aws/network-node-layer-", {"1", "2", "3", "4"});
    return schemes;
}

Ancestors ancestors_in(const JsonValue& labels) {
    static const auto schemes = label_schemes();
    Ancestors found;
    for (auto scheme = schemes.begin(); scheme != schemes.end() && found.empty(); ++scheme) {
        for (const std::string& key : *scheme) {
            if (labels.has(key.c_str())) {
                found.push_back(labels[key.c_str()].name());
            }
        }
    }
    for (const char* key : {"accelerator.topograph.run/domain", "network.topology.nvidia.com/accelerator",
                            "nvidia.com/gpu.clique"}) {
        if (labels.has(key)) {
            found.push_back(labels[key].name());
            break;
        }
    }
    return found;
}

class LabelTree {
public:
    Wiring wiring{"labels", {{"top"}}, {}, {}, {}, true, false, {}, {}};

    void add(const JsonValue& name, const Ancestors& ancestors) {
        if (!is_host_name(name.text())) {
            name.fail("{} is not a host name", quoted(name.text()));
        }
        within_limit(std::ssize(ancestors), deepest_tier + 2, "levels");
        int at = 0;
        for (const std::string& label : ancestors) {
            const auto [child, is_new] = child_named_.try_emplace({at, label}, int(wiring.switches.size()));
            if (is_new) {
                // Labels need only differ among siblings.
                const int namesakes = uses_[label]++;
                wiring.switches.push_back(
                    {namesakes > 0 ? fmt::format("{}.{}", label, namesakes + 1) : label});
                wiring.cables.push_back({child->second, at, {0}});
            }
            at = child->second;
            wiring.cables[at - 1].speed.bandwidth += Wiring::Speed().bandwidth;
        }
        wiring.hosts.push_back({name.text(), {{at}}});
    }

private:
    std::map<std::pair<int, std::string>, int> child_named_;
    std::map<std::string, int> uses_{{"top", 1}};
};
} // namespace

bool is_node_listing(const JsonValue& root) {
    return !root.has("format") && (root.has("items") || root.has("Instances"));
}

Wiring read_node_labels(const JsonValue& root) {
    LabelTree tree;
    std::int64_t unlabelled = 0;
    const auto add = [&](const JsonValue& name, const Ancestors& ancestors) {
        ancestors.empty() ? void(++unlabelled) : tree.add(name, ancestors);
    };
    root.each("items", [&](const JsonValue& node) {
        const JsonValue about = node["metadata"];
        add(about["name"], about.has("labels") ? ancestors_in(about["labels"]) : Ancestors());
    });
    root.each("Instances", [&](const JsonValue& instance) {
        Ancestors ancestors;
        instance.each("NetworkNodes", [&](const JsonValue& each) { ancestors.push_back(each.name()); });
        add(instance["InstanceId"], ancestors);
    });
    if (tree.wiring.hosts.empty()) {
        fail("no node has topology labels; those of Topograph, GKE and EKS are known");
    }
    tree.wiring.switches.front().assumed = true;
    tree.wiring.assumptions = {
        "labels give no speeds, so a host has 5 GB/s and no switch blocks (topomgr calibrate)"};
    tree.wiring.facts = {{"nodes_without_labels", unlabelled}};
    return std::move(tree.wiring);
}
} // namespace topomgr
