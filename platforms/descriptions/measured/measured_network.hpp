#pragma once
#include "platforms/networks/fabric/wiring.hpp"

#include <array>
#include <optional>
#include <span>

/// Finds a tree of switches that no file describes. Hosts meet in pairs, all at once, as in a tournament.
/// Those whose traffic crosses a slow or a shared link get less than those under one switch.
namespace topomgr {
class TOPOMGR_API Tournament {
public:
    /// A table of all their pairs takes 64 MB.
    static constexpr int most_hosts = 4096;

    explicit Tournament(int hosts);

    /// Every two hosts meet once in each, beside other pairs, so that one disturbance does not decide.
    static constexpr int halves = 2;
    [[nodiscard]] int rounds() const { return halves * (hosts_ + hosts_ % 2 - 1); }
    [[nodiscard]] int half_of(int round) const { return round * halves / rounds(); }
    /// Empty for a host that sits this round out.
    [[nodiscard]] std::optional<int> partner(int round, int host) const;

private:
    int hosts_;
    /// Shuffled, so that the rounds do not fall in step with the network. An odd number of hosts has a spare.
    std::array<std::vector<int>, halves> host_at_;
    std::array<std::vector<int>, halves> seat_of_;
};

/// `rates` has, for one host after the other, the bytes per second that it sent its partner in each round of
/// a Tournament. Empty if no hosts are clearly nearer each other than the rest. The links between switches
/// have the media "uplink", "uplink2" and so on, one for each speed.
TOPOMGR_API std::optional<Wiring> infer_wiring(std::span<const std::string> hosts,
                                               std::span<const float> rates);
} // namespace topomgr
