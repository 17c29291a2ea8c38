#pragma once
#include "platforms/networks/base/spec_names.hpp"
#include "topomgr/network.hpp"
#include "topomgr/support/limits.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace topomgr {
/// Sizes past which a network that is described cable by cable is refused. All are well above any yet built.
namespace fabric_limits {
inline constexpr std::int64_t switches = 1 << 18;
/// Within one island, counting switches with the same neighbours once. Their distances make a square table.
inline constexpr std::int64_t unlike_switches = 1 << 15;
inline constexpr std::int64_t cables = 1 << 22;
/// Of all hosts together.
inline constexpr std::int64_t adapters = 1 << 22;
inline constexpr std::int64_t adapters_per_host = limits::adapters;
} // namespace fabric_limits

/// A network of any shape, cable by cable.
struct Wiring {
    static constexpr std::uint8_t no_port = 255;

    struct Switch {
        std::string name;
        /// Above the leaves, which are 0; worked out from the cables if negative.
        int level = -1;
        bool assumed = false;
        std::uint64_t guid = 0;
        /// The port that packets for each address leave by, or no_port. Empty without a forwarding table.
        std::vector<std::uint8_t> forwarding = {};
    };

    /// The same each way.
    struct Speed {
        double bandwidth = default_gigabytes_per_second * gigabytes_per_second;
        double latency = default_nanoseconds * nanoseconds;
        std::string medium = "cable";
    };

    struct Cable {
        int from = 0;
        int to = 0;
        Speed speed = {};
        int from_port = 0;
        int to_port = 0;
    };

    /// One port of a host, and its cable.
    struct Adapter {
        int at_switch = 0;
        Speed speed = {};
        /// What the host calls it: "mlx5_0".
        std::string name = {};
        int port = 0;
        int switch_port = 0;
        /// Its index into forwarding tables: an InfiniBand LID.
        int address = 0;
    };

    struct Host {
        std::string name;
        /// Never empty.
        std::vector<Adapter> adapters = {};
        std::string location = {};
        /// Only with `axes`.
        std::vector<int> coordinates = {};
        bool compute = true;
    };

    std::string kind;
    std::vector<Switch> switches;
    std::vector<Cable> cables;
    std::vector<Host> hosts;
    /// Empty to take coordinates from the hierarchy of switches.
    std::vector<Axis> axes;
    /// False where hosts sit on routers, and only the links between those are hops.
    bool counts_host_links = true;
    /// Traffic is divided among all shortest routes, instead of following one.
    bool spreads_traffic = false;
    std::vector<std::string> assumptions;
    std::vector<Fact> facts;
};
} // namespace topomgr
