#pragma once
#include "topomgr/scoring/resource_graph.hpp"

#include <algorithm>
#include <span>
#include <string_view>

namespace topomgr {
/// MPI with buffers on the host or on GPUs, or NCCL.
enum class Transport { host, gpu, nccl };

/// What a transport adds to the hardware's times: the time model's figures of these names, for its class.
struct Software {
    Software(const TimeModel& model, Transport transport);

    /// Of one message of this size, both ends together.
    [[nodiscard]] double overhead_of(double bytes, bool is_local) const {
        const double handshake = is_local ? local_rendezvous_overhead : rendezvous_overhead;
        return (is_local ? local_overhead : overhead) + std::min(bytes, eager_bytes) / eager_bandwidth +
               (bytes > eager_bytes ? handshake : 0);
    }
    /// The part of a resource's bandwidth that it reaches.
    [[nodiscard]] double efficiency_on(const Resource& resource) const {
        return resource.joins_gpus             ? gpu_link_efficiency
               : resource.limit == Limit::node ? 1
                                               : network_efficiency;
    }
    /// Bytes per second of one message with nothing in its way.
    [[nodiscard]] double top_rate(const ResourceGraph& graph, const Route& route) const {
        double rate = route.is_copy ? local_bandwidth : unlimited;
        for (const Use& use : route.uses) {
            rate = std::min(rate, graph[use.index].top_rate * efficiency_on(graph[use.index]));
        }
        return rate;
    }

    double overhead, local_overhead, local_bandwidth, overhead_share;
    double eager_bytes, eager_bandwidth, rendezvous_overhead, local_rendezvous_overhead;
    double gpu_link_efficiency, shared_efficiency;
    double call_overhead, block_overhead;
    double reduce_bandwidth, reduce_overhead, staging_bytes, scratch_bytes, scratch_bandwidth,
        round_bandwidth;
    double allreduce_efficiency, alltoall_efficiency;
    double doubling_bytes, chunk_bytes;
    /// A collective sets this to its own.
    double network_efficiency = 1;

private:
    Software(const TimeModel& model, std::span<const std::string_view> classes);
};
} // namespace topomgr
