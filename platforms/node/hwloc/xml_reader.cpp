#include "platforms/node/hwloc/xml_reader.hpp"

#include "platforms/node/die_links.hpp"
#include "platforms/node/hwloc/xml_devices.hpp"
#include "platforms/node/hwloc/xml_document.hpp"
#include "topomgr/detail/strings.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace topomgr {
namespace {
constexpr int most_dies = 256;

bool is_io(std::string_view type) {
    return type == "Bridge" || type == "PCIDev" || type == "OSDev";
}

bool is_known_type(std::string_view type) {
    constexpr std::array<std::string_view, 10> types{"System", "Machine", "Package",  "Socket", "Die",
                                                     "Group",  "Core",    "NUMANode", "Misc",   "PU"};
    return type.ends_with("Cache") || std::count(types.begin(), types.end(), type) > 0;
}

/// The NUMA nodes that hang on an object itself.
void collect_memory(pugi::xml_node object, std::vector<pugi::xml_node>& nodes) {
    for (const pugi::xml_node child : object.children("object")) {
        if (type_of(child) == "NUMANode") {
            nodes.push_back(child);
        } else if (type_of(child) == "MemCache") {
            collect_memory(child, nodes);
        }
    }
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
        mark_efficiency_cores();
        link_dies(layout_, numa_distances(root));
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
        const std::string_view type = type_of(object);
        if (!is_known_type(type)) {
            document_.blame(object, fmt::format("hwloc has no object of type {}", quoted(type)));
        }
        const int first_core = static_cast<int>(layout_.cores.size());
        if (type == "Package" || type == "Socket") {
            around.package = packages_++;
            package_of_object_[object.attribute("gp_index").as_llong(-1)] = around.package;
        } else if (type == "Die") {
            around.silicon = silicon_++;
        } else if (type == "Core") {
            around.core = first_core;
        } else if (type == "NUMANode") {
            add_memory(object, around);
        } else if (type == "PU") {
            add_thread(object, around);
        }
        if (document_.version() > 1) {
            around.numa = main_memory(object).value_or(around.numa);
        }
        for (const pugi::xml_node child : object.children("object")) {
            if (!is_io(type_of(child))) {
                visit(child, around);
            }
        }
        attachments_.push_back({object, first_core, static_cast<int>(layout_.cores.size()),
                                around.numa >= 0 ? std::optional(around.numa) : std::nullopt});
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
        if (around.core < 0 || around.core == std::ssize(layout_.cores)) {
            const std::array key{around.package, around.silicon, around.numa, around.memoryless};
            const auto [die, is_new] = die_with_.try_emplace(key, layout_.dies.size());
            if (is_new) {
                layout_.dies.push_back({std::max(around.package, 0), around.numa});
            }
            if (layout_.dies.size() > most_dies) {
                document_.blame(object, fmt::format("too many dies: the limit is {}", most_dies));
            }
            layout_.cores.push_back({die->second, {}});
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

    /// Kinds of core that differ by a few percent, as on Grace, are all fast.
    void mark_efficiency_cores() {
        const auto speed = [](pugi::xml_node kind) {
            if (const std::string_view type = info_of(kind, "CoreType"); !type.empty()) {
                return type == "IntelCore" ? 1.0 : 0.0;
            }
            const auto capacity = to_real(info_of(kind, "LinuxCapacity"));
            const auto rank = to_real(kind.attribute("forced_efficiency").value());
            return capacity.value_or(rank.value_or(to_real(info_of(kind, "FrequencyMaxMHz")).value_or(0)));
        };
        double fastest = 0;
        for (const pugi::xml_node kind : document_.topology().children("cpukind")) {
            fastest = std::max(fastest, speed(kind));
        }
        for (const pugi::xml_node kind : document_.topology().children("cpukind")) {
            const auto cpus = document_.mask(kind, "cpuset");
            if (cpus && speed(kind) < 0.85 * fastest) {
                for (Core& core : layout_.cores) {
                    core.efficiency = core.efficiency || cpus->has(core.cpus.front());
                }
            }
        }
    }

    [[nodiscard]] NumaDistances numa_distances(pugi::xml_node root) const {
        HwlocDocument::Matrix matrix;
        for (const pugi::xml_node element : document_.topology().children("distances2")) {
            const std::string_view name = element.attribute("name").as_string("NUMALatency");
            if (type_of(element) == "NUMANode" && name == "NUMALatency") {
                matrix = document_.matrix(element);
            }
        }
        if (const pugi::xml_node old = root.child("distances")) {
            std::vector<double> values;
            for (const pugi::xml_node latency : old.children("latency")) {
                values.push_back(latency.attribute("value").as_double());
            }
            if (values.size() == numa_in_file_order_.size() * numa_in_file_order_.size()) {
                matrix = {{numa_in_file_order_.begin(), numa_in_file_order_.end()}, values};
            }
        }
        NumaDistances distances;
        for (std::size_t row = 0; row < matrix.objects.size(); ++row) {
            for (std::size_t column = 0; column < matrix.objects.size(); ++column) {
                distances[{matrix.objects[row], matrix.objects[column]}] = matrix.at(row, column);
            }
        }
        return distances;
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
