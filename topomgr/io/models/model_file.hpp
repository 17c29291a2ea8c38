#pragma once
#include "topomgr/time_model.hpp"

#include <filesystem>
#include <string>
#include <string_view>

namespace topomgr {
/// `model` with the parameters in the "model" member of a JSON file.
TimeModel read_model(const std::filesystem::path& path, const TimeModel& model);
/// The same, from the text of that member.
TimeModel with_saved_model(const TimeModel& model, std::string_view member);
/// The text of that member.
std::string format_model(const TimeModel& model);
} // namespace topomgr
