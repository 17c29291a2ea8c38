#pragma once
#include "platforms/networks/fabric/wiring.hpp"

#include <unordered_map>

namespace topomgr {
/// The devices and cables of an InfiniBand subnet, gathered from lines that each tell a part. Its text points
/// into the file.
class Subnet {
public:
    static constexpr int last_unicast_lid = 0xbfff;
    enum class Kind { unknown, adapter, network_switch, router };

    struct Port {
        int number = 0;
        int peer = -1;
        int peer_port = 0;
        int lid = 0;
        /// Lanes, and their rate by name: "QDR".
        int width = 0;
        std::string_view rate = {};
    };

    struct Device {
        /// Holds the GUID, as "S-0002c90200419cb8" or "0x0002c90200419cb8".
        std::string_view id;
        Kind kind = Kind::unknown;
        std::string_view description = {};
        /// As a cable's line has it. Only there does --node-name-map rename an adapter.
        std::string_view description_at_peer = {};
        bool declared = false;
        std::vector<Port> ports = {};
    };

    /// The device's index; it is added if new.
    int find(std::string_view id);
    Device& operator[](int device) { return devices_[device]; }
    Port& port(int device, int number);
    /// Throws InputError if either port already leads elsewhere. Of two speeds for a cable, the lower counts.
    void connect(int device, int number, int peer, int peer_port, int width, std::string_view rate);

    [[nodiscard]] Wiring wiring() const;

private:
    std::vector<Device> devices_;
    std::unordered_map<std::string_view, int> index_;
};
} // namespace topomgr
