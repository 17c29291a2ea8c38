#include "platforms/node/layout/hwloc/xml_reader.hpp"

#include "platforms/node/layout/die_links.hpp"
#include "platforms/node/layout/hwloc/xml_devices.hpp"
#include "platforms/node/layout/hwloc/xml_document.hpp"
#include "platforms/node/layout/limits.hpp"
#include "topomgr/io/text/text_file.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace topomgr {
namespace {
constexpr int most_kinds_of_core = 1024;

/// Kinds of core that differ by a few percent, as on Grace, are all fast.
void mark_efficiency_cores(const HwlocDocument& document, std::vector<Core>& cores) {
    const auto speed = [](pugi::xml_node kind) {
        if (const std::string type = info_of(kind, "CoreType"); !type.empty()) {
            return type == "IntelCore" ? 1.0 : 0.0;
        }
        const auto capacity = to_real(info_of(kind, "LinuxCapacity"));
        const auto rank = to_real(kind.attribute("forced_efficiency").value());
        return capacity.value_or(rank.value_or(to_real(info_of(kind, "FrequencyMaxMHz")).value_or(0)));
    };
    double fastest = 0;
    std::size_t kinds = 0;
    for (const pugi::xml_node kind : document.topology().children("cpukind")) {
        document.require_within(kind, ++kinds, most_kinds_of_core, "kinds of core");
        fastest = std::max(fastest, speed(kind));
    }
    for (const pugi::xml_node kind : document.topology().children("cpukind")) {
        const auto cpus = document.mask(kind, "cpuset");
        if (cpus && speed(kind) < 0.85 * fastest) {
            for (Core& core : cores) {
                core.efficiency = core.efficiency || cpus->has(core.cpus.front());
            }
        }
    }
}

/// Version 1 gives the rows in the order of the file, and may have matrices of other objects too.
HwlocDocument::Matrix numa_latencies(const HwlocDocument& document,
                                     const std::vector<int>& numa_in_file_order) {
    for (const pugi::xml_node element : document.topology().children("distances2")) {
        constexpr unsigned means_bandwidth = 8;
        if (object_type_named(element.attribute("type").value()) == HWLOC_OBJ_NUMANODE &&
            std::string_view(element.attribute("name").as_string("NUMALatency")) == "NUMALatency" &&
            (element.attribute("kind").as_uint() & means_bandwidth) == 0) {
            return document.matrix(element);
        }
    }
    for (const pugi::xml_node element : document.topology().child("object").children("distances")) {
        std::vector<double> values;
        for (const pugi::xml_node latency : element.children("latency")) {
            const auto value = to_real(latency.attribute("value").value());
            if (!value) {
                document.blame(latency, "a <latency> needs a number as its value");
            }
            values.push_back(*value);
        }
        if (values.size() == numa_in_file_order.size() * numa_in_file_order.size()) {
            return {{numa_in_file_order.begin(), numa_in_file_order.end()}, values};
        }
    }
    return {};
}

NumaDistances among_dies(const HwlocDocument::Matrix& matrix, const std::vector<Die>& dies) {
    std::map<int, std::size_t> row_of;
    for (const Die& die : dies) {
        const auto row = std::find(matrix.objects.begin(), matrix.objects.end(), die.numa);
        if (row != matrix.objects.end()) {
            row_of[die.numa] = row - matrix.objects.begin();
        }
    }
    NumaDistances distances;
    for (const auto& [from, row] : row_of) {
        for (const auto& [to, column] : row_of) {
            distances[{from, to}] = matrix.at(row, column);
        }
    }
    return distances;
}

/// Reads packages, dies, cores and memory from the nesting of objects, and notes where devices hang.
class ProcessorReader {
public:
    explicit ProcessorReader(const HwlocDocument& document) : document_(document) {
        layout_.name = document.name();
    }

    NodeLayout read(bool allowed_only) {
        const pugi::xml_node root = document_.topology().child("object");
        if (!root) {
            document_.blame(document_.topology(), "the topology holds no <object>");
        }
        if (const pugi::xml_node second = root.next_sibling("object")) {
            document_.blame(second, "an object stands outside the Machine");
        }
        visit(root, {});
        if (layout_.cores.empty()) {
            document_.blame(root, "the machine has no PU, so nothing could run on it");
        }
        if (document_.version() == 1 && memory_.empty()) {
            memory_.push_back({0, 0});
        }
        if (memory_.empty()) {
            document_.blame(root, "the machine has no NUMANode");
        }
        give_memory_to_all_dies();
        mark_efficiency_cores(document_, layout_.cores);
        link_dies(layout_, among_dies(numa_latencies(document_, numa_in_file_order_), layout_.dies));
        read_hwloc_devices(document_, attachments_, package_of_object_, layout_);

        const auto cpus = allowed_only ? document_.mask(root, "allowed_cpuset") : std::nullopt;
        keep_cpus(layout_, [&](int cpu) { return !cpus || cpus->has(cpu); });
        count_packages_and_memory(allowed_only ? document_.mask(root, "allowed_nodeset") : std::nullopt);
        return std::move(layout_);
    }

private:
    /// What encloses an object; -1 for nothing.
    struct Around {
        int package = -1;
        int silicon = -1;
        int cache = -1;
        int numa = -1;
        /// Version 1 keeps a NUMA node without memory, which then only groups cores.
        int memoryless = -1;
        /// Where the enclosing core goes in the layout's list, once it has a thread.
        int core = -1;
    };
    struct Memory {
        int numa;
        int package;
    };

    void visit(pugi::xml_node object, Around around) {
        const hwloc_obj_type_t type = document_.type_of(object);
        const int first_core = static_cast<int>(layout_.cores.size());
        if (type == HWLOC_OBJ_PACKAGE) {
            around.package = packages_++;
            document_.require_within(object, packages_, limits::packages, "packages");
            package_of_object_[object.attribute("gp_index").as_llong(-1)] = around.package;
        } else if (type == HWLOC_OBJ_DIE) {
            around.silicon = silicon_++;
        } else if (type == HWLOC_OBJ_L3CACHE ||
                   (type == HWLOC_OBJ_GROUP && document_.version() == 1 &&
                    object.attribute("depth").as_int() == 3 && object.attribute("cache_size"))) {
            around.cache = caches_++;
        } else if (type == HWLOC_OBJ_CORE) {
            around.core = first_core;
        } else if (type == HWLOC_OBJ_NUMANODE) {
            add_memory(object, around);
        } else if (type == HWLOC_OBJ_PU) {
            add_thread(object, around);
        }
        if (document_.version() > 1) {
            around.numa = main_memory(object).value_or(around.numa);
        }
        bool has_devices = false;
        for (const pugi::xml_node child : object.children("object")) {
            if (is_io(document_.type_of(child))) {
                has_devices = true;
            } else {
                visit(child, around);
            }
        }
        if (has_devices) {
            attachments_.push_back({object, first_core, static_cast<int>(layout_.cores.size()),
                                    around.numa >= 0 ? std::optional(around.numa) : std::nullopt});
        }
    }

    /// The NUMA nodes that hang on an object itself.
    void collect_memory(pugi::xml_node object, std::vector<pugi::xml_node>& nodes) const {
        for (const pugi::xml_node child : object.children("object")) {
            if (const hwloc_obj_type_t type = document_.type_of(child); type == HWLOC_OBJ_NUMANODE) {
                nodes.push_back(child);
            } else if (type == HWLOC_OBJ_MEMCACHE) {
                collect_memory(child, nodes);
            }
        }
    }

    /// Ordinary memory comes before the kinds that have a subtype, such as HBM.
    [[nodiscard]] std::optional<int> main_memory(pugi::xml_node object) const {
        std::vector<pugi::xml_node> nodes;
        collect_memory(object, nodes);
        std::stable_partition(nodes.begin(), nodes.end(), [](pugi::xml_node node) {
            const std::string_view subtype = node.attribute("subtype").value();
            return subtype.empty() || subtype == "DRAM";
        });
        return nodes.empty() ? std::nullopt : std::optional(document_.os_index(nodes.front()));
    }

    void add_memory(pugi::xml_node object, Around& around) {
        const int numa = document_.os_index(object);
        if (!numa_seen_.insert(numa).second) {
            document_.blame(object, fmt::format("NUMA node {} appears twice", numa));
        }
        document_.require_within(object, numa_seen_.size(), limits::numa_nodes, "NUMA nodes");
        numa_in_file_order_.push_back(numa);
        const auto nodeset = document_.mask(object, "nodeset");
        if (document_.version() == 1 && nodeset && !nodeset->has(numa)) {
            around.memoryless = numa;
            return;
        }
        around.numa = numa;
        memory_.push_back({numa, around.package});
    }

    void add_thread(pugi::xml_node object, const Around& around) {
        const int cpu = document_.os_index(object);
        if (!cpus_seen_.insert(cpu).second) {
            document_.blame(object, fmt::format("CPU {} appears twice", cpu));
        }
        document_.require_within(object, cpus_seen_.size(), limits::cpus_of_node, "CPUs");
        if (around.core < 0 || around.core == std::ssize(layout_.cores)) {
            const std::array key{around.package, around.silicon, around.numa, around.memoryless};
            const auto [die, is_new] = die_with_.try_emplace(key, layout_.dies.size());
            if (is_new) {
                layout_.dies.push_back({std::max(around.package, 0), around.numa});
            }
            document_.require_within(object, layout_.dies.size(), limits::dies, "dies");
            layout_.cores.push_back({die->second, {}, false, std::max(around.cache, 0)});
        }
        std::vector<int>& cpus = layout_.cores.back().cpus;
        cpus.insert(std::upper_bound(cpus.begin(), cpus.end(), cpu), cpu);
    }

    void give_memory_to_all_dies() {
        for (int index = 0; index < std::ssize(layout_.dies); ++index) {
            Die& die = layout_.dies[index];
            if (die.numa < 0) {
                const auto near = std::find_if(memory_.begin(), memory_.end(),
                                               [&](Memory memory) { return memory.package == die.package; });
                die.numa = (near != memory_.end() ? *near : memory_.front()).numa;
                if (memory_.size() > 1) {
                    layout_.assumptions.push_back(
                        fmt::format("die {} has no memory, and uses NUMA node {}", index, die.numa));
                }
            }
        }
    }

    /// As for hwloc, a package counts while it has a core or memory.
    void count_packages_and_memory(const std::optional<CpuMask>& allowed) {
        std::set<int> packages;
        for (const Core& core : layout_.cores) {
            packages.insert(layout_.dies[core.die].package);
        }
        for (const Memory& memory : memory_) {
            if (!allowed || allowed->has(memory.numa)) {
                layout_.numa_nodes.push_back(memory.numa);
                packages.insert(memory.package);
            }
        }
        packages.erase(-1);
        layout_.packages = static_cast<int>(packages.size());
        std::sort(layout_.numa_nodes.begin(), layout_.numa_nodes.end());
    }

    const HwlocDocument& document_;
    NodeLayout layout_;
    int packages_ = 0;
    int silicon_ = 0;
    int caches_ = 0;
    std::vector<Memory> memory_;
    std::vector<int> numa_in_file_order_;
    std::set<int> numa_seen_;
    std::set<int> cpus_seen_;
    std::map<std::array<int, 4>, int> die_with_;
    std::map<std::int64_t, int> package_of_object_;
    std::vector<Attachment> attachments_;
};
} // namespace

NodeLayout read_hwloc_xml(std::string_view text, const std::string& name, bool allowed_only) {
    const HwlocDocument document(text, name);
    return ProcessorReader(document).read(allowed_only);
}

NodeLayout read_hwloc_file(const std::filesystem::path& path, bool allowed_only) {
    const TextFile file(path, limits::layout_bytes);
    return read_hwloc_xml(file.text(), file.name(), allowed_only);
}

void keep_cpus(NodeLayout& layout, const std::function<bool(int)>& is_kept) {
    for (Core& core : layout.cores) {
        std::erase_if(core.cpus, std::not_fn(is_kept));
    }
    std::erase_if(layout.cores, [](const Core& core) { return core.cpus.empty(); });
    if (layout.cores.empty()) {
        fail("{}: none of its CPUs is allowed", layout.name);
    }
    for (Device& device : layout.devices) {
        std::erase_if(device.cpus, std::not_fn(is_kept));
    }
}
} // namespace topomgr
