// Prints the slot of each task of the README's halo exchange.
#include <topomgr/error.hpp>
#include <topomgr/job.hpp>
#include <topomgr/mapper.hpp>
#include <topomgr/stencil.hpp>

#include <cstdio>

int main() {
    try {
        const auto allocation = topomgr::make_allocation(topomgr::JobOptions::from_environment());
        const auto mapping = topomgr::map_tasks(topomgr::parse_stencil("16x8x8"), allocation);
        for (const int slot : mapping.slots()) {
            std::printf("%d\n", slot);
        }
    } catch (const topomgr::InputError& error) {
        std::printf("caught: %s\n", error.what());
    }
}
