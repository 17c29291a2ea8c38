#pragma once
#include "topomgr/time_model.hpp"

#include <filesystem>

namespace topomgr {
/// `model` with the parameters in the "model" member of a JSON file. A file that is not JSON or has no such
/// member is an InputError if `required`, and otherwise changes nothing.
TimeModel read_model(const std::filesystem::path& path, const TimeModel& model, bool required = true);
} // namespace topomgr
