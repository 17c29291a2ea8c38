#include "platforms/node/layout/hwloc/xml_document.hpp"

#include "platforms/node/layout/limits.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>

namespace topomgr {
namespace {
constexpr int deepest_nesting = 128;
constexpr int most_objects_in_matrix = limits::devices;
/// A word of 32 bits takes 11 characters.
constexpr int longest_mask = (cpu_number_limit / 32 + 1) * 11;
constexpr std::size_t longest_name = 256;
} // namespace

HwlocDocument::HwlocDocument(std::string_view text, std::string name) : text_(text), name_(std::move(name)) {
    in_context(name_, [&] {
        within_limit(std::count_if(text.begin(), text.end(), [](char c) { return c == '<' || c == '='; }),
                     limits::layout_parts, "tags and attributes");
    });
    if (const pugi::xml_parse_result result = document_.load_buffer(text.data(), text.size()); !result) {
        fail("{}: this is not a whole hwloc XML file ({}); save one with `lstopo FILE.xml`",
             where(result.offset), lower_case(result.description()));
    }
    if (std::string_view(topology().name()) != "topology") {
        blame(topology(), fmt::format("expected hwloc's <topology>, found {}", quoted(topology().name())));
    }
    if (const pugi::xml_node second = topology().next_sibling("topology")) {
        blame(second, "a second <topology>; give each node a file of its own");
    }
    if (const pugi::xml_attribute version = topology().attribute("version")) {
        version_ = version.as_int();
        if (version_ < 1 || version_ > 3) {
            blame(topology(),
                  fmt::format("hwloc XML version {} is not one of 1, 2 and 3", quoted(version.value())));
        }
    }
    require_sound_nesting(topology(), 1);
}

/// What a reader would pass over must not be able to hold hardware. An entity stays text, as none is
/// expanded.
void HwlocDocument::require_sound_nesting(pugi::xml_node parent, int depth) const {
    if (depth > deepest_nesting) {
        blame(parent, fmt::format("elements are nested more than {} deep", deepest_nesting));
    }
    const bool holds_objects = parent == topology() || std::string_view(parent.name()) == "object";
    for (const pugi::xml_node child : parent.children()) {
        if (child.type() != pugi::node_element && holds_objects) {
            blame(child,
                  fmt::format("the text {} stands among objects; entities are not expanded, and a comment "
                              "reads <!-- so -->",
                              quoted(trim(child.value()))));
        }
        const std::string_view tag = child.name();
        if (lower_case(tag) == "object" && (tag != "object" || !holds_objects)) {
            blame(child, "an object must be written <object>, directly inside another or the <topology>");
        }
        if (tag.ends_with("include")) {
            blame(child, "other files cannot be included");
        }
        require_sound_nesting(child, depth + 1);
    }
}

std::string HwlocDocument::where(std::ptrdiff_t offset) const {
    const std::string_view before = text_.substr(0, std::max<std::ptrdiff_t>(offset, 0));
    return fmt::format("{}:{}", name_, std::count(before.begin(), before.end(), '\n') + 1);
}

void HwlocDocument::blame(pugi::xml_node element, std::string_view cause) const {
    fail("{}: {}", where(element.offset_debug()), cause);
}

void HwlocDocument::require_within(pugi::xml_node element, std::size_t count, int limit,
                                   std::string_view things) const {
    if (count > static_cast<std::size_t>(limit)) {
        blame(element, fmt::format("too many {}: the limit is {}", things, limit));
    }
}

hwloc_obj_type_t HwlocDocument::type_of(pugi::xml_node object) const {
    const char* name = object.attribute("type").value();
    const auto type = object_type_named(name);
    if (!type) {
        blame(object, fmt::format("hwloc has no object of type {}", quoted(name)));
    }
    // Version 1, and hwloc 2.0, have only groups for dies.
    const bool is_die =
        type == HWLOC_OBJ_GROUP && (name_in(object, "subtype") == "Die" || info_of(object, "Type") == "Die");
    return is_die ? HWLOC_OBJ_DIE : *type;
}

int HwlocDocument::os_index(pugi::xml_node object) const {
    const std::string_view text = object.attribute("os_index").value();
    const auto number = to_integer(trim(text));
    if (!number || *number < 0 || *number >= cpu_number_limit) {
        blame(object, fmt::format("a {} needs an os_index from 0 to {}, found {}", name_in(object, "type"),
                                  cpu_number_limit - 1, quoted(text)));
    }
    return static_cast<int>(*number);
}

std::optional<CpuMask> HwlocDocument::mask(pugi::xml_node element, const char* attribute) const {
    const pugi::xml_attribute found = element.attribute(attribute);
    require_within(element, std::strlen(found.value()), longest_mask, "characters in a mask");
    try {
        return found ? std::optional(CpuMask(found.value())) : std::nullopt;
    } catch (const InputError& error) {
        blame(element, fmt::format("{}: {}", attribute, error.what()));
    }
}

HwlocDocument::Matrix HwlocDocument::matrix(pugi::xml_node element) const {
    const auto read = [&](const char* tag, auto& numbers, int most) {
        for (const pugi::xml_node part : element.children(tag)) {
            std::istringstream words(part.child_value());
            for (std::string word; words >> word;) {
                // Objects of mixed types are written "OSDev:802".
                const auto number = to_real(std::string_view(word).substr(word.find(':') + 1));
                if (!number || *number < 0 || *number > 1e12) {
                    blame(part, fmt::format("expected a number in <{}>, found {}", tag, quoted(word)));
                }
                numbers.push_back(*number);
                require_within(part, numbers.size(), most, "numbers in this matrix");
            }
        }
    };
    Matrix result;
    read("indexes", result.objects, most_objects_in_matrix);
    if (std::set(result.objects.begin(), result.objects.end()).size() != result.objects.size()) {
        blame(element, "a matrix names an object twice");
    }
    read("u64values", result.values, static_cast<int>(result.objects.size() * result.objects.size()));
    if (result.values.size() != result.objects.size() * result.objects.size()) {
        blame(element, fmt::format("a matrix of {} objects has {} values", result.objects.size(),
                                   result.values.size()));
    }
    return result;
}

std::string name_in(pugi::xml_node element, const char* attribute) {
    std::string name(std::string_view(element.attribute(attribute).value()).substr(0, longest_name));
    std::erase_if(name, [](unsigned char c) { return c < ' ' || c > '~'; });
    return name;
}

std::string info_of(pugi::xml_node element, const char* name) {
    return name_in(element.find_child_by_attribute("info", "name", name), "value");
}
} // namespace topomgr
