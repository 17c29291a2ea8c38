#pragma once
#include "platforms/descriptions/machine_plan.hpp"
#include "topomgr/allocation.hpp"
#include "topomgr/node_layout.hpp"
#include "topomgr/support/settings.hpp"

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace topomgr {
/// The options that choose a node's layout and its NICs.
struct TOPOMGR_API LayoutRequest {
    /// For this node, as this process sees it.
    LayoutRequest() = default;
    explicit LayoutRequest(const Settings& settings);

    std::string layout = "local";
    bool allowed_only = false;
    std::string nics;
    std::optional<int> nic_die;
    /// The node's other ranks are asking for it too.
    bool is_shared = false;
    /// Whether to start NVIDIA's management library, which is slow, for what only it knows of a live node.
    bool needs_gpus = true;
    /// It says which GPUs are visible, and what stands in for this node.
    Environment environment = Environment::of_process();
};

/// Finds the layout of each host as --node-layout says, or among those that were saved with a machine.
/// An empty host name is this machine's.
class LayoutSource {
public:
    explicit LayoutSource(LayoutRequest request, const std::vector<SavedNodes::Layout>& saved = {});

    /// Whether hosts may differ, so that their names matter.
    [[nodiscard]] bool is_per_host() const { return is_folder_ || !saved_.empty(); }
    [[nodiscard]] bool is_saved() const { return !saved_.empty(); }
    /// Fresh from its reader, before complete_layout().
    [[nodiscard]] NodeLayout read(const std::string& host) const;
    /// Complete, and with one copy for alike nodes.
    std::shared_ptr<const NodeLayout> layout_of(const std::string& host);
    /// The layouts of an allocation that has them from here, as they were read.
    [[nodiscard]] std::vector<SavedNodes::Layout> to_save(const Allocation& allocation) const;

private:
    [[nodiscard]] const NodeLayout& saved_layout(const std::string& host) const;
    std::shared_ptr<const NodeLayout> complete(NodeLayout layout);
    [[nodiscard]] NodeLayout read_file(const std::filesystem::path& path) const;
    [[nodiscard]] std::filesystem::path file_of(const std::string& host) const;

    LayoutRequest request_;
    bool is_local_;
    bool is_folder_ = false;
    /// By short_host_name().
    std::multimap<std::string, std::filesystem::path> files_;
    std::map<std::string, std::shared_ptr<const NodeLayout>> by_content_;
    std::map<const NodeLayout*, NodeLayout> as_read_;
    /// By short_host_name(), or by "" for every host.
    std::map<std::string, std::shared_ptr<const NodeLayout>> saved_;
    std::map<const NodeLayout*, std::shared_ptr<const NodeLayout>> completed_saved_;
};

/// Names the devices of a layout fresh from its reader, picks its NICs and applies the visibility variables.
void complete_layout(NodeLayout& layout, const LayoutRequest& request);

/// With the request's choice of NICs.
std::shared_ptr<const NodeLayout> local_node_layout(bool allowed_only, const LayoutRequest& request);

/// Without its domain, in lower case.
std::string short_host_name(const std::string& host);
} // namespace topomgr
