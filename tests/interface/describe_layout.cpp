// Prints a line for each core and each device of the serialized layout on standard input.
#include "topomgr/error.hpp"
#include "topomgr/model/device_names.hpp"
#include "topomgr/node_options.hpp"

#include <iostream>
#include <iterator>

int main() {
    try {
        const std::string text(std::istreambuf_iterator<char>(std::cin), {});
        const topomgr::NodeLayout layout = topomgr::deserialize_node_layout(text);
        for (const topomgr::Core& core : layout.cores) {
            std::cout << "cpu " << core.cpus.front() << " in package " << layout.dies[core.die].package
                      << '\n';
        }
        for (const topomgr::Device& device : layout.devices) {
            std::cout << name_of(device.vendor) << ' ' << name_of(device.kind) << ' ' << device.id
                      << " on node " << device.numa.value_or(-1) << " with " << device.links.size()
                      << " links\n";
        }
    } catch (const topomgr::InputError& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
