#include "platforms/torus/listed_nodes.hpp"

#include "platforms/cname.hpp"
#include "platforms/spec_names.hpp"
#include "topomgr/detail/fail.hpp"

#include <algorithm>
#include <unordered_map>

namespace topomgr {
namespace {
/// One spelling for all the ways to write a name.
std::string lookup_key(std::string_view name) {
    if (const auto nid = parse_nid(name)) {
        return std::to_string(*nid);
    }
    const auto cname = Cname::parse(name);
    return cname ? cname->text() : lower_case(name);
}

class ListedNodes final : public NodeDirectory {
public:
    ListedNodes(std::vector<ListedNode> rows, const std::string& file, bool gemini)
        : rows_(std::move(rows)), port_count_(gemini ? 2 : 1) {
        std::unordered_map<int, std::vector<int>> nodes_of_router;
        for (int node = 0; node < count(); ++node) {
            const ListedNode& row = rows_[node];
            for (const std::string& name : {row.name, row.cname, row.nid ? std::to_string(*row.nid) : ""}) {
                const int holder = name.empty() ? node : index_.emplace(lookup_key(name), node).first->second;
                if (holder != node) {
                    fail("{}:{}: {} is on line {} too", file, row.line, quoted(name), rows_[holder].line);
                }
            }
            std::vector<int>& sharers = nodes_of_router[row.router];
            if (!gemini) {
                ports_.push_back(static_cast<int>(sharers.size()));
            } else if (sharers.size() < 2) {
                ports_.push_back(sharers.empty() ? gemini_port(row) : 1 - ports_[sharers[0]]);
            } else {
                fail("{}:{}: {} is a third node on one Gemini, after {} and {}", file, row.line,
                     quoted(row.name), quoted(rows_[sharers[0]].name), quoted(rows_[sharers[1]].name));
            }
            sharers.push_back(node);
            port_count_ = std::max(port_count_, ports_.back() + 1);
        }
    }

    [[nodiscard]] int count() const override { return static_cast<int>(rows_.size()); }
    [[nodiscard]] std::string name(int node) const override { return rows_[node].name; }
    [[nodiscard]] std::string location(int node) const override { return rows_[node].cname; }
    [[nodiscard]] std::optional<int> find(std::string_view name) const override {
        const auto found = index_.find(lookup_key(name));
        return found == index_.end() ? std::nullopt : std::optional(found->second);
    }
    [[nodiscard]] bool is_compute(int node) const override { return rows_[node].compute; }
    [[nodiscard]] int router(int node) const override { return rows_[node].router; }
    [[nodiscard]] int port(int node) const override { return ports_[node]; }
    [[nodiscard]] int port_count() const override { return port_count_; }

private:
    /// From the node's own name, so that it does not depend on whether the table lists its partner.
    static int gemini_port(const ListedNode& row) {
        const auto cname = Cname::parse(row.cname);
        return (cname ? cname->node : row.nid.value_or(0)) % 2;
    }

    std::vector<ListedNode> rows_;
    std::unordered_map<std::string, int> index_;
    std::vector<int> ports_;
    int port_count_;
};
} // namespace

std::unique_ptr<const NodeDirectory> make_listed_nodes(std::vector<ListedNode> nodes, const std::string& file,
                                                       bool gemini) {
    return std::make_unique<ListedNodes>(std::move(nodes), file, gemini);
}
} // namespace topomgr
