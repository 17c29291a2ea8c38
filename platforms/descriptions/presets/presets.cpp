#include "platforms/descriptions/presets/presets.hpp"

#include "platforms/descriptions/saved/machine_file.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>
#include <fmt/ranges.h>

namespace topomgr {
namespace {
struct PresetFile {
    std::string_view name;
    std::string_view text;
};

constexpr auto preset_files = std::to_array<PresetFile>({
#include "preset_files.inc"
});

std::string key_of(std::string_view setting) {
    return lower_case(trim(setting.substr(0, setting.find('='))));
}
} // namespace

std::string_view preset_file(std::string_view name) {
    std::vector<std::string_view> names;
    for (const PresetFile& file : preset_files) {
        if (file.name == lower_case(trim(name))) {
            return file.text;
        }
        names.push_back(file.name);
    }
    fail("there is no preset {}; there are {}", quoted(name), fmt::join(names, ", "));
}

MachinePlan plan_preset(std::string_view text) {
    const std::vector<std::string_view> given = split(text, ',');
    MachinePlan plan = read_machine_file(TextFile("the preset", preset_file(given.front())));
    std::string& spec = std::get<NodeListing>(plan.network).spec;
    std::vector<std::string_view> settings = split(spec, ',');
    for (const std::string_view setting : std::span(given).subspan(1)) {
        if (setting.find('=') == std::string_view::npos) {
            fail("expected KEY=VALUE after the preset's name, found {}", quoted(setting));
        }
        // Both say how many nodes there are.
        std::erase_if(settings, [&](std::string_view own) {
            return key_of(own) == key_of(setting) || (key_of(own) == "nodes" && key_of(setting) == "racks");
        });
        settings.push_back(setting);
        const std::string quantity = key_of(setting);
        if (quantity == "bandwidth" || quantity == "latency") {
            fail("a preset's rates are in its time model; give --model {}.link=...", quantity);
        }
    }
    spec = fmt::format("{}", fmt::join(settings, ","));
    return plan;
}
} // namespace topomgr
