#pragma once
#include "topomgr/export.hpp"
#include "topomgr/time_model.hpp"

#include <filesystem>
#include <string>
#include <string_view>

namespace topomgr {
/// `model` with the parameters in the "model" member of a JSON file. A file that is not JSON or has no such
/// member is an InputError if `required`, and otherwise changes nothing.
TOPOMGR_API TimeModel read_model(const std::filesystem::path& path, const TimeModel& model,
                                 bool required = true);

/// The JSON object `document`, such as a saved machine, with the parameters as its "model" member.
TOPOMGR_API std::string format_model(const TimeModel& model, std::string_view document = "{}");
} // namespace topomgr
