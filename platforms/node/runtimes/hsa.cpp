#include "platforms/node/runtimes/runtime_view.hpp"

#include <fmt/core.h>

#include <array>

namespace topomgr {
namespace {
struct Agent {
    std::uint64_t handle;
};

int collect(Agent agent, void* agents) {
    static_cast<std::vector<Agent>*>(agents)->push_back(agent);
    return 0;
}
} // namespace

RuntimeView hsa_view() {
    constexpr int info_name = 0;
    constexpr int info_device_type = 17;
    constexpr int info_bdfid = 0xA006;
    constexpr int info_domain = 0xA00F;
    constexpr std::uint32_t type_gpu = 1;
    const VendorLibrary hsa("libhsa-runtime64.so.1");
    RuntimeView view{"HSA", static_cast<bool>(hsa)};
    if (const int status = hsa.call("hsa_init"); status != 0) {
        view.failure = fmt::format("hsa_init returned {:#x}", status);
        return view;
    }
    std::vector<Agent> agents;
    hsa.call("hsa_iterate_agents", &collect, static_cast<void*>(&agents));
    for (const Agent agent : agents) {
        const auto number = [&](int info) {
            std::uint32_t value = 0;
            hsa.call("hsa_agent_get_info", agent, info, &value);
            return value;
        };
        if (number(info_device_type) == type_gpu) {
            std::array<char, 65> name{};
            hsa.call("hsa_agent_get_info", agent, info_name, name.data());
            view.devices.push_back(amd_device_at(number(info_domain), number(info_bdfid)));
            view.devices.back().model = name.data();
        }
    }
    hsa.call("hsa_shut_down");
    return view;
}
} // namespace topomgr
