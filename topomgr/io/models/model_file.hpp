#pragma once
#include "topomgr/export.hpp"
#include "topomgr/time_model.hpp"

#include <string>
#include <string_view>

namespace topomgr {

/// The JSON object `document`, such as a saved machine, with the parameters as its "model" member.
TOPOMGR_API std::string format_model(const TimeModel& model, std::string_view document = "{}");
} // namespace topomgr
