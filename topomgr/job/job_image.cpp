#include "topomgr/job/job_image.hpp"

#include "topomgr/node_options.hpp"
#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <map>

namespace topomgr {
namespace {
struct BindingImage : Binding {
    template <class Image>
    void transfer(Image& image) {
        // Not as an optional, whose padding would make equal bindings differ.
        int nic_or_none = nic.value_or(-1);
        image(cores, cpus, gpus, nic_or_none, threads);
        nic = nic_or_none < 0 ? std::nullopt : std::optional(nic_or_none);
    }
};

struct InsidesImage {
    std::vector<std::string> layouts;
    /// For each distinct inside; -1 where it is not known.
    std::vector<int> layout_indices;
    std::vector<std::string> bindings;

    template <class Image>
    void transfer(Image& image) {
        image(layouts, layout_indices, bindings);
    }
};
} // namespace

std::string bindings_to_image(const std::vector<Binding>& bindings) {
    std::vector<BindingImage> images;
    images.reserve(bindings.size());
    for (const Binding& binding : bindings) {
        images.push_back({binding});
    }
    return to_image(std::move(images));
}

std::vector<Binding> bindings_from_image(std::string_view bytes) {
    const auto images = from_image<std::vector<BindingImage>>(bytes);
    return {images.begin(), images.end()};
}

std::string JobImage::write(const TopoManager& job) {
    const Allocation& allocation = job.allocation();
    InsidesImage insides;
    std::map<const NodeLayout*, int> index_of;
    for (const auto& inside : allocation.insides_->distinct) {
        if (inside && index_of.try_emplace(inside->layout.get(), index_of.size()).second) {
            insides.layouts.push_back(serialize(*inside->layout));
        }
        insides.layout_indices.push_back(inside ? index_of[inside->layout.get()] : -1);
        insides.bindings.push_back(inside ? bindings_to_image(inside->bindings) : "");
    }
    Allocation::Slots slots = *allocation.slots_;
    Allocation::HostNames host_names = *allocation.host_names_;
    FlatTable index_of_node = allocation.insides_->index_of_node;
    TopoManager::Tables tables = *job.tables_;
    ImageWriter writer;
    writer(slots, host_names, index_of_node, tables, insides);
    return std::move(writer.bytes);
}

void JobImage::read_tables(ImageReader& reader) {
    reader(*slots_, *host_names_, insides_->index_of_node, *tables_);
}

JobImage::JobImage(std::string_view bytes, std::shared_ptr<const void> owner) : bytes_(bytes) {
    ImageReader reader(bytes, std::move(owner));
    read_tables(reader);
    InsidesImage insides;
    reader(insides);
    std::vector<std::shared_ptr<const NodeLayout>> layouts;
    for (const std::string& text : insides.layouts) {
        layouts.push_back(std::make_shared<const NodeLayout>(deserialize_node_layout(text)));
    }
    insides_->distinct.resize(insides.bindings.size());
    for (std::size_t index = 0; index < insides.bindings.size(); ++index) {
        if (const int layout = insides.layout_indices[index]; layout >= 0) {
            insides_->distinct[index] = std::make_shared<const BoundNode>(
                BoundNode{layouts[layout], bindings_from_image(insides.bindings[index])});
        }
    }
}

Allocation JobImage::allocation() const {
    Allocation result;
    result.slots_ = slots_;
    result.insides_ = insides_;
    result.host_names_ = host_names_;
    return result;
}

std::vector<std::string> JobImage::hosts() const {
    const Allocation nodes = allocation();
    std::vector<std::string> names(nodes.node_count());
    for (int node = 0; node < nodes.node_count(); ++node) {
        names[node] = nodes.host(node);
    }
    return names;
}

void JobImage::require_same_network(const Network& network, std::span<const std::string> first_hosts) const {
    const auto is_at = [&](const std::string& host, NodeId node) { return network.node(host) == node; };
    if (std::ssize(network.axes()) != tables_->axis_count ||
        !std::ranges::equal(first_hosts, slots_->nodes.words<NodeId>().first(first_hosts.size()), is_at)) {
        fail("it sees another network than the first rank of its node does");
    }
}

TopoManager JobImage::job(std::shared_ptr<const Network> network) const {
    Allocation nodes = allocation();
    nodes.network_ = std::move(network);
    return {std::move(nodes), tables_};
}

void JobImage::detach() {
    const auto copy = std::make_shared<const std::string>(bytes_);
    bytes_ = *copy;
    ImageReader reader(bytes_, copy);
    read_tables(reader);
}
} // namespace topomgr
