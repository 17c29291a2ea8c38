#pragma once
#include "platforms/descriptions/saved/json_value.hpp"
#include "platforms/networks/fabric/wiring.hpp"

namespace topomgr {
/// Whether this is the output of `kubectl get nodes -o json`, or of AWS's `describe-instance-topology`.
bool is_node_listing(const JsonValue& root);
/// The tree that their labels spell. Nodes without any are left out.
Wiring read_node_labels(const JsonValue& root);
} // namespace topomgr
