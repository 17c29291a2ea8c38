#include "topomgr/io/models/model_file.hpp"

#include "topomgr/io/text/text_file.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/json.hpp"
#include "topomgr/support/strings.hpp"

#include <cmath>
#include <limits>

namespace topomgr {
namespace {
constexpr int model_version = 2;
constexpr int deepest_nesting = 32;
constexpr int most_parts = 10'000;

/// Builds nothing but the "model" member, since a saved machine around it may be large.
Json parse_model_member(std::string_view text) {
    bool in_model = true;
    int parts = 0;
    const auto keeps = [&](int depth, Json::parse_event_t event, const Json& parsed) {
        if (depth > deepest_nesting) {
            fail("the JSON is nested too deep: the limit is {}", deepest_nesting);
        }
        const bool is_member = event == Json::parse_event_t::key && depth == 1;
        in_model = is_member ? parsed == "model" : in_model;
        within_limit(parts += in_model ? 1 : 0, most_parts, "keys and values in a model");
        return !is_member || in_model;
    };
    const Json document = Json::parse(text, keeps, true, /*ignore_comments=*/true);
    return document.is_object() ? document.value("model", Json()) : Json();
}

TimeModel with_saved(TimeModel model, const Json& saved) {
    if (!saved.is_object() || !saved.contains("parameters") || !saved["parameters"].is_object()) {
        fail(R"(expected a "model" object that holds "parameters", as topomgr calibrate writes)");
    }
    if (const Json version = saved.value("version", Json()); version != 1 && version != model_version) {
        fail("the model's version is {}, but this topomgr reads versions 1 and {}", quoted(version.dump()),
             model_version);
    }
    for (const auto& [name, entry] : saved["parameters"].items()) {
        const Json value = entry.is_object() ? entry.value("value", Json()) : entry;
        if (!value.is_number() && value != "unlimited") {
            fail(R"(the value of {} must be a number or "unlimited")", quoted(name));
        }
        Parameter parameter{name, value.is_number() ? value.get<double>()
                                                    : std::numeric_limits<double>::infinity()};
        if (entry.is_object()) {
            parameter.origin = entry.value("origin", parameter.origin);
            parameter.source = entry.value("source", "");
        }
        model = model.with(std::move(parameter));
    }
    return model;
}

template <class Read>
TimeModel reading_json(const Read& read) try {
    return read();
} catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail("{}", message.substr(message.find("] ") + 2));
}
} // namespace

TimeModel read_model(const std::filesystem::path& path, const TimeModel& model) {
    const TextFile file(path);
    return in_context(file.name(), [&] {
        return reading_json([&] { return with_saved(model, parse_model_member(file.text())); });
    });
}

TimeModel with_saved_model(const TimeModel& model, std::string_view member) {
    return reading_json([&] { return with_saved(model, Json::parse(member)); });
}

std::string format_model(const TimeModel& model) {
    Json parameters = Json::object();
    for (const Parameter& parameter : model.parameters()) {
        parameters[parameter.name] = {
            {"value", std::isinf(parameter.value) ? Json("unlimited") : Json(parameter.value)},
            {"unit", parameter.unit()},
            {"origin", parameter.origin},
            {"source", parameter.source}};
    }
    const Json member{{"version", model_version}, {"parameters", parameters}};
    return member.dump(-1, ' ', false, Json::error_handler_t::replace);
}
} // namespace topomgr
