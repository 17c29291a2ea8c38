#pragma once
#include "topomgr/export.hpp"
#include "topomgr/network.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// The figures that turn routes into times; the manual lists them. Immutable.
///
/// "bandwidth.CLASS" and "latency.CLASS" replace the machine's own figures for a class of steps, and the
/// bandwidth is then one cable's payload. A class is "link" (all of the network), an axis ("X", "level2"), an
/// axis and a medium ("Y.cable"), or a kind of step inside the node ("die", "nic"). Software's figures have
/// the classes "gpu" and "nccl". The narrowest class wins, but a setting replaces narrower defaults.
class TOPOMGR_API TimeModel {
public:
    /// Published figures where the machine's family has them; otherwise assumed ones.
    explicit TimeModel(const Network& network);

    /// A copy with one parameter set. Throws InputError for an unknown name or a value out of range.
    [[nodiscard]] TimeModel with(Parameter parameter) const;
    /// A copy with the settings in text such as "overhead=1.2us,bandwidth.X=3GB/s".
    [[nodiscard]] TimeModel with_settings(std::string_view settings) const;

    /// A copy in which every parameter counts as a default.
    [[nodiscard]] TimeModel as_defaults() const;

    /// Those of every machine, then those of classes that were set.
    [[nodiscard]] std::span<const Parameter> parameters() const { return parameters_; }
    /// Throws InputError unless the name is among parameters().
    [[nodiscard]] double value(std::string_view name) const;

    /// The value for the first of these classes that has one, or else value(name).
    [[nodiscard]] double value(std::string_view name, std::span<const std::string_view> classes) const;
    /// Whether injection_bandwidth only follows from the rate of the network's cables.
    [[nodiscard]] bool infers_injection() const;

    /// The rate that is set for the link's cables, or else their raw one.
    [[nodiscard]] double rate(const Link& link) const;
    /// Payload bytes per second of all its cables, and seconds.
    [[nodiscard]] double bandwidth(const Link& link) const;
    [[nodiscard]] double latency(const Link& link) const;
    /// The same for a kind of step inside a node, given what the node's layout says (0 if unknown).
    [[nodiscard]] double inside_bandwidth(std::string_view kind, double known) const;
    [[nodiscard]] double inside_latency(std::string_view kind, double known) const;

    /// The figure in force on a link for one cable's "bandwidth", or for its "latency".
    [[nodiscard]] Parameter parameter_of(std::string_view quantity, const Link& link) const;
    /// Throws InputError unless the name is among parameters().
    [[nodiscard]] const Parameter& parameter(std::string_view name) const;
    /// parameters(), and the bandwidth and latency in force on every class of the network's links. Reads each
    /// link.
    [[nodiscard]] std::vector<Parameter> describe(const Network& network) const;
    /// Throws InputError if a class that was set matches no link of the network.
    void require_classes_exist(const Network& network) const;

private:
    [[nodiscard]] TOPOMGR_LOCAL const Parameter* find(std::string_view name) const;
    [[nodiscard]] TOPOMGR_LOCAL const Parameter* find_for(std::string_view quantity, const Link& link) const;

    TOPOMGR_LOCAL void infer_injection();

    std::vector<Parameter> parameters_;
    /// The names of those with a class that nobody has set.
    std::vector<std::string> defaults_;
    std::vector<Link> injection_links_;
};
} // namespace topomgr
