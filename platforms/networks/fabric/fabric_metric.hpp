#pragma once
#include "platforms/networks/fabric/routing.hpp"

namespace topomgr {
/// The hops among these nodes; of a pair's two routes, the longer counts. `fabric` is the network that
/// `routing` serves. With `grouped`, its coordinates are a hierarchy that mappers may cut along.
Metric compile_fabric_metric(const Network& fabric, const Routing& routing, std::span<const NodeId> nodes,
                             bool grouped);
} // namespace topomgr
