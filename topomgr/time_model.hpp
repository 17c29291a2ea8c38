#pragma once
#include "topomgr/export.hpp"
#include "topomgr/network.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// The figures that turn routes into times. Immutable.
///
///   overhead             software's part in a message between nodes, both ends together
///   injection_bandwidth  of a node into the network, and again out of it
///   link_efficiency      the fraction of a link's raw rate that carries payload
///   die_latency          of a link between two dies
///   local_overhead       software's part in a message within a node
///   local_bandwidth      of one message between two ranks of a node
///   distance_bias        a message's share of a busy link goes as its route's latency to the minus this
///
/// "bandwidth.CLASS" and "latency.CLASS" replace the machine's own figures for a class of steps, and the
/// bandwidth is then payload. A class is "link" (all of the network), an axis ("X", "level2"), an axis and a
/// medium ("Y.cable"), or a kind of step inside the node ("die", "nic"). The narrowest class wins.
class TOPOMGR_API TimeModel {
public:
    /// Published figures where the machine's family has them; otherwise bare links with no software cost.
    explicit TimeModel(const Network& network);

    /// A copy with one parameter set. Throws InputError for an unknown name or a value out of range.
    [[nodiscard]] TimeModel with(Parameter parameter) const;
    /// A copy with the settings in text such as "overhead=1.2us,bandwidth.X=3GB/s".
    [[nodiscard]] TimeModel with_settings(std::string_view settings) const;

    /// The seven above, then those of classes that were set.
    [[nodiscard]] std::span<const Parameter> parameters() const { return parameters_; }
    /// Throws InputError unless the name is among parameters().
    [[nodiscard]] double value(std::string_view name) const;

    /// Payload bytes per second, and seconds.
    [[nodiscard]] double bandwidth(const Link& link) const;
    [[nodiscard]] double latency(const Link& link) const;
    /// The same for a kind of step inside a node, given what the node's layout says (0 if unknown).
    [[nodiscard]] double inside_bandwidth(std::string_view kind, double known) const;
    [[nodiscard]] double inside_latency(std::string_view kind, double known) const;

    /// parameters(), and the bandwidth and latency in force on every class of the network's links. Reads each
    /// link.
    [[nodiscard]] std::vector<Parameter> describe(const Network& network) const;
    /// Throws InputError if a class that was set matches no link of the network.
    void require_classes_exist(const Network& network) const;

private:
    [[nodiscard]] TOPOMGR_LOCAL const Parameter* find(std::string_view name) const;
    [[nodiscard]] TOPOMGR_LOCAL const Parameter* find_for(std::string_view quantity, const Link& link) const;

    std::vector<Parameter> parameters_;
};
} // namespace topomgr
