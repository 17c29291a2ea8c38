#include "topomgr/job/slots_record.hpp"

#include "platforms/node/layout/sysfs.hpp"
#include "topomgr/binding.hpp"
#include "topomgr/io/placements/placement_readers.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/strings.hpp"

#include <boost/crc.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace topomgr {
namespace {
constexpr std::string_view slots_key = "# slots: ";
constexpr std::string_view node_key = "# node: ";
constexpr std::string_view options_key = "# options: ";

/// A checksum stands for each slot's host, as the list may be as long as the file.
std::string describe_slots(const Allocation& allocation) {
    std::vector<std::string> names;
    for (int node = 0; node < allocation.node_count(); ++node) {
        names.push_back(lower_case(without_domain(allocation.host(node))) + '\n');
    }
    boost::crc_32_type sum;
    for (int slot = 0; slot < allocation.slot_count(); ++slot) {
        const std::string& name = names[allocation.node_of(slot)];
        sum.process_bytes(name.data(), name.size());
    }
    return fmt::format("{} on {}, checksum {:08x}", allocation.slot_count(),
                       counted(allocation.node_count(), "node"), sum.checksum());
}

std::string describe_node(const NodeLayout& layout) {
    return fmt::format("{}, {}, {}", counted(layout.packages, "package"),
                       counted(std::ssize(layout.dies), "die"), counted(std::ssize(layout.cores), "core"));
}

std::string options_or_none(const Settings& settings) {
    const std::string options = binding_options(settings);
    return options.empty() ? "none" : options;
}
} // namespace

std::string binding_options(const Settings& settings) {
    std::vector<std::string> words;
    for (const Option& option : settings.options()) {
        // These say where the layout comes from, or only lift a refusal.
        if (option.group != OptionGroup::node || option.name == "node-layout" ||
            option.name == "allowed-only" || option.name == "share-cores") {
            continue;
        }
        std::string value =
            option.value.kind == Option::Kind::choice ? settings.chosen(option.name) : settings[option.name];
        std::erase_if(value, [](unsigned char letter) { return letter <= ' '; });
        if (option.is_flag() ? settings.is_on(option.name) : !value.empty()) {
            words.push_back("--" + option.name + (option.is_flag() ? "" : " " + value));
        }
    }
    return fmt::format("{}", fmt::join(words, " "));
}

std::string format_slots_record(const Settings& settings, const Allocation& allocation) {
    std::string text = fmt::format("{}2\n{}{}\n", slots_version_mark, slots_key, describe_slots(allocation));
    if (const BoundNode* inside = allocation.inside(0)) {
        text += fmt::format("{}{}\n{}{}\n", node_key, describe_node(*inside->layout), options_key,
                            options_or_none(settings));
    }
    return text;
}

void require_recorded_job(const TextFile& file, const Settings& settings, const Allocation& allocation) {
    LineReader lines(file);
    if (!lines.next() || !lines.line().starts_with(slots_version_mark)) {
        return;
    }
    const auto compare = [&](std::string_view key, const auto& describe, const char* advice) {
        if (const std::string_view line = lines.line();
            line.starts_with(key) && trim(line.substr(key.size())) != describe()) {
            lines.fail(
                "this placement is for another job: it has {}{}, and this job has {}. {}, or map again",
                key.substr(2), trim(line.substr(key.size())), describe(), advice);
        }
    };
    const BoundNode* inside = allocation.inside(0);
    while (lines.next() && (lines.line().starts_with('#') || trim(lines.line()).empty())) {
        compare(
            slots_key, [&] { return describe_slots(allocation); }, "Give the same hosts and --ppn");
        compare(
            options_key, [&] { return options_or_none(settings); }, "Give the same options");
        // A live node may lack cores that a saved one has.
        if (inside != nullptr && inside->layout->name != local_layout_name) {
            compare(
                node_key, [&] { return describe_node(*inside->layout); }, "Give the same --node-layout");
        }
    }
}
} // namespace topomgr
