#pragma once
#include "topomgr/node_options.hpp"

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace topomgr {
/// Finds the layout of each host as --node-layout says, and gives alike nodes one copy.
class LayoutSource {
public:
    explicit LayoutSource(const NodeOptions& options);

    /// Whether hosts may differ, so that their names matter.
    [[nodiscard]] bool is_per_host() const { return common_ == nullptr; }
    std::shared_ptr<const NodeLayout> layout_of(const std::string& host);

private:
    [[nodiscard]] NodeLayout read_file(const std::filesystem::path& path) const;
    [[nodiscard]] NodeLayout read_common() const;

    const NodeOptions& options_;
    bool allowed_only_;
    std::shared_ptr<const NodeLayout> common_;
    /// By the first label of the host's name, in lower case.
    std::multimap<std::string, std::filesystem::path> files_;
    std::map<std::string, std::shared_ptr<const NodeLayout>> by_content_;
};

/// Names the devices of a layout fresh from its reader, picks its NICs and applies the visibility variables.
void complete_layout(NodeLayout& layout, const NodeOptions& options);
} // namespace topomgr
