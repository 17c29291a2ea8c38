#include "platforms/networks/gemini/gemini.hpp"

#include "platforms/networks/base/spec_names.hpp"
#include "platforms/networks/base/spec_speeds.hpp"
#include "platforms/networks/gemini/naming.hpp"
#include "platforms/networks/torus/torus.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/limits.hpp"

#include <unordered_set>

namespace topomgr {
namespace {
/// Every node that the rules give; a node's id is its nid.
class RuledNodes final : public NodeDirectory {
public:
    RuledNodes(const std::vector<Axis>& axes, std::string_view service_nodes)
        : axes_(axes), naming_({axes[0].extent, axes[1].extent, axes[2].extent}) {
        within_limit(count(), limits::nodes, "nodes");
        within_limit(hostlist_size(service_nodes), count(), "service nodes");
        for (const std::string& name : expand_hostlist(service_nodes)) {
            const auto nid = find(name);
            if (!nid) {
                fail("there is no node {} to be a service node", quoted(name));
            }
            service_.insert(*nid);
        }
    }

    [[nodiscard]] int count() const override { return naming_.node_count(); }
    [[nodiscard]] std::string name(int node) const override { return nid_host_name(node); }
    [[nodiscard]] std::string location(int node) const override {
        const auto cname = naming_.cname_of(node);
        return cname ? cname->text() : "";
    }
    [[nodiscard]] std::optional<int> find(std::string_view name) const override {
        const auto cname = Cname::parse(name);
        const auto nid = cname ? naming_.nid_of(*cname) : parse_nid(name);
        return nid && *nid < count() ? nid : std::nullopt;
    }
    [[nodiscard]] bool is_compute(int node) const override { return !service_.contains(node); }
    [[nodiscard]] int router(int node) const override {
        return router_at(axes_, naming_.coordinates_of(node));
    }
    [[nodiscard]] int port(int node) const override { return node % 2; }
    [[nodiscard]] int port_count() const override { return 2; }
    [[nodiscard]] int first_node_at(std::span<const int> at) const override {
        return naming_.nid_at({at[0], at[1], at[2]}, 0);
    }

    [[nodiscard]] std::vector<std::string> assumptions() const override {
        if (naming_.cabling() == GeminiNaming::Cabling::many_rows) {
            return {};
        }
        return {
            "nids and cnames follow rules that were checked only on machines with Z = 24 (--coordinates)"};
    }

private:
    std::vector<Axis> axes_;
    GeminiNaming naming_;
    std::unordered_set<int> service_;
};

std::vector<Parameter> gemini_figures() {
    return {{"overhead", 1.27e-6, "published", "Hopper's nearest pair of nodes, as quoted by LANL's PPT"},
            {"injection_bandwidth", 6e9, "published", "sustained rate of one node, as quoted by LANL's PPT"},
            {"link_efficiency", 0.65, "published", "35% protocol overhead (Ezell, 2015)"},
            {"local_overhead", 0.5e-6, "assumed", "MPI through shared memory"},
            {"local_bandwidth", 8e9, "assumed", "a copy in memory by one Opteron core"}};
}

/// Raw rates each way: 12 or 24 lanes at 3.125 (cable), 5 (backplane) or 6.25 Gbit/s (mezzanine).
/// `bandwidth` and `latency` in the spec replace them along a whole axis.
std::vector<std::vector<Cable>> read_cables(Spec& spec) {
    const Cable wide_cable{9.375e9, 0, "cable"};
    const Cable narrow_cable{4.6875e9, 0, "cable"};
    const Cable mezzanine{9.375e9, 0, "mezzanine"};
    const Cable backplane{15e9, 0, "backplane"};
    std::vector<Cable> through_a_cage(7, backplane);
    through_a_cage.push_back(wide_cable);
    std::vector<std::vector<Cable>> cables{{wide_cable}, {mezzanine, narrow_cable}, through_a_cage};

    const std::vector<double> bandwidth = read_bandwidths(spec, cables.size(), 0);
    constexpr double not_given = -1;
    const std::vector<double> latency = spec.per_axis("latency", cables.size(), not_given);
    for (std::size_t axis = 0; axis < cables.size(); ++axis) {
        for (Cable& cable : cables[axis]) {
            if (bandwidth[axis] > 0) {
                cable.bandwidth = bandwidth[axis] * gigabytes_per_second;
            } else {
                cable.bandwidth_source = "lane rate (LDMS) x assumed lanes";
            }
            cable.latency = (latency[axis] >= 0 ? latency[axis] : 105) * nanoseconds;
            cable.latency_source = latency[axis] >= 0 ? "" : "Alverson et al., 2010, as quoted by LANL's PPT";
        }
    }
    return cables;
}
} // namespace

std::shared_ptr<const Network> make_gemini(std::string_view text) {
    Spec spec(text);
    TorusShape shape = parse_torus_shape("gemini", spec, true);
    if (shape.axes.size() != 3) {
        fail("a Gemini torus has 3 axes, as in gemini:11x6x8; found {}", shape.axes.size());
    }
    shape.cables = read_cables(spec);
    for (const std::vector<Cable>& pattern : shape.cables) {
        shape.closing_cables.push_back(pattern.back());
    }
    shape.assumptions = {
        "routes go X, then Y, then Z; the direction at exactly half a ring is a guess (tie=)",
        "X and Z hops have two connections and Y hops one (bandwidth=)"};
    shape.parameters = gemini_figures();
    auto nodes = std::make_unique<RuledNodes>(shape.axes, spec.text("service").value_or(""));
    spec.require_all_read();
    return std::make_shared<Torus>(std::move(shape), std::move(nodes));
}
} // namespace topomgr
