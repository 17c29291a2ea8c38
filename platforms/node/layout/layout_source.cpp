#include "platforms/node/layout/layout_source.hpp"

#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/devices/device_list.hpp"
#include "platforms/node/devices/nic_choice.hpp"
#include "platforms/node/devices/visibility.hpp"
#include "platforms/node/layout/hwloc/discovery.hpp"
#include "platforms/node/layout/hwloc/synthetic.hpp"
#include "platforms/node/layout/hwloc/xml_reader.hpp"
#include "platforms/node/layout/presets.hpp"
#include "platforms/node/layout/sysfs.hpp"
#include "platforms/node/runtimes/drivers.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/node_options.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <utility>

namespace topomgr {
namespace {
namespace fs = std::filesystem;

/// "N1.example.org.xml.gz" is the file of "n1.example.org"; empty for a file of another kind.
std::string host_of_file(const fs::path& path) {
    const std::string name = lower_case(path.filename().string());
    return name.ends_with(".xml") || name.ends_with(".xml.gz") ? name.substr(0, name.rfind(".xml")) : "";
}

bool looks_synthetic(std::string_view text) {
    const bool only_numbers = text.find_first_not_of("0123456789 ") == std::string_view::npos;
    return only_numbers ||
           (text.find_first_of(":[(") != std::string_view::npos && host_of_file(text).empty());
}
} // namespace

std::string short_host_name(const std::string& host) {
    return lower_case(without_domain(host));
}

LayoutRequest::LayoutRequest(const Settings& settings)
    : layout(settings.has("node-layout") ? settings["node-layout"] : "local"),
      allowed_only(settings.is_on("allowed-only")), nics(trim(settings["nics"])),
      nic_die(settings.whole("nic-die")), environment(settings.environment()) {}

LayoutSource::LayoutSource(LayoutRequest request, const std::vector<SavedNodes::Layout>& saved)
    : request_(std::move(request)),
      is_local_(saved.empty() && lower_case(trim(request_.layout)) == local_layout_name) {
    for (const auto& [hosts, text] : saved) {
        const auto layout = std::make_shared<const NodeLayout>(deserialize_node_layout(text));
        for (const std::string& host : hosts.empty() ? std::vector{hosts} : expand_hostlist(hosts)) {
            saved_[short_host_name(host)] = layout;
        }
    }
    std::error_code not_a_path;
    is_folder_ = !is_local_ && saved.empty() && fs::is_directory(request_.layout, not_a_path);
    if (!is_folder_) {
        return;
    }
    std::error_code error;
    const fs::directory_iterator folder(request_.layout, error);
    if (error) {
        fail("{}: cannot read it: {}", request_.layout, error.message());
    }
    for (const fs::directory_entry& entry : folder) {
        if (const std::string host = host_of_file(entry.path()); !host.empty()) {
            files_.emplace(short_host_name(host), entry.path());
        }
    }
}

NodeLayout LayoutSource::read_file(const fs::path& path) const {
    NodeLayout layout = read_hwloc_file(path, request_.allowed_only);
    add_named_mig_slices(layout, request_.environment);
    return layout;
}

NodeLayout LayoutSource::read(const std::string& host) const {
    if (is_folder_) {
        return read_file(file_of(host.empty() ? this_host_name() : host));
    }
    const std::string text(trim(request_.layout));
    if (auto preset = cray_preset(lower_case(text))) {
        return std::move(*preset);
    }
    if (is_local_) {
        NodeLayout layout = discover_layout(true, request_.environment, request_.is_shared);
        if (request_.allowed_only) {
            const std::vector<int> cpus = local_cpu_binding();
            keep_cpus(layout, [&](int cpu) { return std::binary_search(cpus.begin(), cpus.end(), cpu); });
        }
        return layout;
    }
    if (std::error_code not_a_path; fs::exists(request_.layout, not_a_path)) {
        return read_file(request_.layout);
    }
    if (!looks_synthetic(text)) {
        fail("unknown node layout {}: it is no file or folder, no synthetic description such as "
             "'pack:2 core:8 pu:2', and none of local, xe6-interlagos, xe6-magnycours and xk7",
             quoted(text));
    }
    return in_context("--node-layout", [&] { return synthetic_layout(text); });
}

fs::path LayoutSource::file_of(const std::string& host) const {
    // A long name and a short one are the same host, if no other file could be meant.
    const std::string wanted = lower_case(host);
    std::vector<fs::path> exact;
    std::vector<fs::path> loose;
    for (auto [file, end] = files_.equal_range(short_host_name(wanted)); file != end; ++file) {
        const std::string name = host_of_file(file->second);
        if (name == wanted) {
            exact.push_back(file->second);
        } else if (name == file->first || wanted == file->first) {
            loose.push_back(file->second);
        }
    }
    const std::vector<fs::path>& matches = exact.empty() ? loose : exact;
    if (matches.size() != 1) {
        fail("{}: {} for host {}; expected {}.xml", request_.layout,
             matches.empty() ? "no file" : "several files could be", quoted(host), host);
    }
    return matches.front();
}

const NodeLayout& LayoutSource::saved_layout(const std::string& host) const {
    auto found = saved_.find(short_host_name(host));
    if (found = found != saved_.end() ? found : saved_.find(""); found == saved_.end()) {
        fail("the machine was saved without a layout for {}; give --node-layout", quoted(host));
    }
    return *found->second;
}

std::shared_ptr<const NodeLayout> LayoutSource::layout_of(const std::string& host) {
    if (is_saved()) {
        const NodeLayout& saved = saved_layout(host);
        auto& completed = completed_saved_[&saved];
        return completed ? completed : completed = complete(saved);
    }
    if (!is_folder_ && !by_content_.empty()) {
        return by_content_.begin()->second;
    }
    NodeLayout layout = read(host);
    if (is_local_ && request_.needs_gpus) {
        add_nvidia_details(layout);
    }
    return complete(std::move(layout));
}

std::shared_ptr<const NodeLayout> LayoutSource::complete(NodeLayout layout) {
    NodeLayout as_read = layout;
    complete_layout(layout, request_);
    std::string name = std::exchange(layout.name, "");
    auto& shared = by_content_[is_per_host() ? serialize(layout) : ""];
    if (!shared) {
        layout.name = std::move(name);
        shared = std::make_shared<const NodeLayout>(std::move(layout));
        as_read_[shared.get()] = std::move(as_read);
    }
    return shared;
}

std::vector<SavedNodes::Layout> LayoutSource::to_save(const Allocation& allocation) const {
    std::map<const NodeLayout*, std::vector<std::string>> hosts_with;
    for (int node = 0; node < allocation.node_count() && allocation.inside(node) != nullptr; ++node) {
        hosts_with[allocation.inside(node)->layout.get()].push_back(allocation.host(node));
    }
    std::vector<SavedNodes::Layout> saved;
    for (const auto& [layout, hosts] : hosts_with) {
        NodeLayout as_read = as_read_.at(layout);
        // Under its own name it would be taken for the node that reads it.
        as_read.name = as_read.name == local_layout_name ? "saved on " + this_host_name() : as_read.name;
        saved.push_back({hosts_with.size() > 1 ? fold_hostlist(hosts) : "", serialize(as_read)});
    }
    std::ranges::sort(saved, {}, &SavedNodes::Layout::hosts);
    return saved;
}

void complete_layout(NodeLayout& layout, const LayoutRequest& request) {
    name_devices(layout);
    choose_nics(layout, request.nics, request.nic_die, request.environment);
    note_unknown_places(layout);
    apply_visibility(layout, request.environment);
}

std::shared_ptr<const NodeLayout> local_node_layout(bool allowed_only, const LayoutRequest& request) {
    NodeLayout layout = discover_layout(allowed_only, request.environment, false);
    complete_layout(layout, request);
    return std::make_shared<const NodeLayout>(std::move(layout));
}

std::shared_ptr<const NodeLayout> local_node_layout(bool allowed_only) {
    return local_node_layout(allowed_only, {});
}
} // namespace topomgr
