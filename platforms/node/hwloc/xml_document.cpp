#include "platforms/node/hwloc/xml_document.hpp"

#include "topomgr/detail/strings.hpp"

#include <algorithm>
#include <sstream>

namespace topomgr {
namespace {
constexpr int deepest_nesting = 128;

struct TooDeepFinder final : pugi::xml_tree_walker {
    bool for_each(pugi::xml_node& node) override {
        last = node;
        return depth() < deepest_nesting;
    }
    pugi::xml_node last;
};
} // namespace

HwlocDocument::HwlocDocument(std::string_view text, std::string name) : text_(text), name_(std::move(name)) {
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
    if (TooDeepFinder finder; !document_.traverse(finder)) {
        blame(finder.last, fmt::format("elements are nested more than {} deep", deepest_nesting));
    }
}

std::string HwlocDocument::where(std::ptrdiff_t offset) const {
    const std::string_view before = text_.substr(0, std::max<std::ptrdiff_t>(offset, 0));
    return fmt::format("{}:{}", name_, std::count(before.begin(), before.end(), '\n') + 1);
}

void HwlocDocument::blame(pugi::xml_node element, std::string_view cause) const {
    fail("{}: {}", where(element.offset_debug()), cause);
}

int HwlocDocument::os_index(pugi::xml_node object) const {
    const std::string_view text = object.attribute("os_index").value();
    const auto number = to_integer(trim(text));
    if (!number || *number < 0 || *number >= cpu_number_limit) {
        blame(object, fmt::format("a {} needs an os_index from 0 to {}, found {}", type_of(object),
                                  cpu_number_limit - 1, quoted(text)));
    }
    return static_cast<int>(*number);
}

std::optional<CpuMask> HwlocDocument::mask(pugi::xml_node element, const char* attribute) const {
    try {
        const pugi::xml_attribute found = element.attribute(attribute);
        return found ? std::optional(CpuMask(found.value())) : std::nullopt;
    } catch (const InputError& error) {
        blame(element, fmt::format("{}: {}", attribute, error.what()));
    }
}

HwlocDocument::Matrix HwlocDocument::matrix(pugi::xml_node element) const {
    const auto read = [&](const char* tag, auto& numbers) {
        for (const pugi::xml_node part : element.children(tag)) {
            std::istringstream words(part.child_value());
            for (std::string word; words >> word;) {
                // Objects of mixed types are written "OSDev:802".
                const auto number = to_real(std::string_view(word).substr(word.find(':') + 1));
                if (!number || *number < 0 || *number > 1e18) {
                    blame(part, fmt::format("expected a number in <{}>, found {}", tag, quoted(word)));
                }
                numbers.push_back(*number);
            }
        }
    };
    Matrix result;
    read("indexes", result.objects);
    read("u64values", result.values);
    if (result.values.size() != result.objects.size() * result.objects.size()) {
        blame(element, fmt::format("a matrix of {} objects has {} values", result.objects.size(),
                                   result.values.size()));
    }
    return result;
}
} // namespace topomgr
