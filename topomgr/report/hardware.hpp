#pragma once
#include "topomgr/report/catalog.hpp"

namespace topomgr::report {
/// The hosts, and the links and switches that the catalog has met, with the model's figures for them. Nothing
/// else of the machine is read.
Json describe_hardware(const Catalog& catalog, const TimeModel& model, Packet& packet);
} // namespace topomgr::report
