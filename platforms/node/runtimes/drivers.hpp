#pragma once
#include "platforms/node/runtimes/runtime_view.hpp"

#include <set>

/// What GPU drivers know beyond the bus, without starting a compute runtime: UUIDs, partitions, direct links,
/// and which cards this process may open at all. Visibility variables play no part. The layout's devices are
/// not yet named.
namespace topomgr {
/// From NVML, whose view it returns.
RuntimeView add_nvidia_details(NodeLayout& layout);
/// From the files of AMD's kernel driver.
void add_amd_details(NodeLayout& layout);
/// The tiles of Intel's GPUs, from the files of their kernel drivers.
void add_intel_details(NodeLayout& layout);
/// Why a driver does not offer a card that is on the bus.
std::string why_not_offered(const Device& device);
/// Removes the cards with these ids, which the caller replaces by what the driver offers of them. The
/// vendor's other GPUs are marked as hidden.
void withdraw_cards(NodeLayout& layout, Vendor vendor, const std::set<std::string>& offered);
} // namespace topomgr
