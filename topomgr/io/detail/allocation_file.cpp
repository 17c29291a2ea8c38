#include "topomgr/io/detail/allocation_file.hpp"

#include "topomgr/detail/checked.hpp"
#include "topomgr/detail/strings.hpp"
#include "topomgr/io/detail/text_file.hpp"
#include "topomgr/io/hostlist.hpp"
#include "topomgr/limits.hpp"

#include <algorithm>
#include <array>

namespace topomgr {
namespace {
bool is_header(std::string_view field) {
    constexpr std::array names{"host", "hosts", "hostname", "nid",  "nids",
                               "node", "nodes", "nodelist", "cname"};
    return std::find(names.begin(), names.end(), lower_case(field)) != names.end();
}
} // namespace

std::vector<HostMention> read_allocation_file(const std::filesystem::path& path) {
    const TextFile file(path);
    std::vector<HostMention> mentions;
    for (LineReader lines(file); lines.next_row();) {
        if (mentions.empty() && lines.fields().size() == 1 && is_header(lines.fields().front())) {
            continue;
        }
        std::string list;
        std::int64_t slots = 1;
        for (const std::string_view field : lines.fields()) {
            const std::string key = lower_case(field.substr(0, field.find('=') + 1));
            if (key == "slots=") {
                slots = lines.whole_number(field.substr(key.size()), "a slot count", 1, limits::nodes);
            } else if (key != "max_slots=" && key != "max-slots=") {
                list.append(list.empty() ? "" : ",").append(field);
            }
        }
        in_context(lines.where(), [&] {
            const std::vector<std::string> hosts = expand_hostlist(list);
            within_limit(std::ssize(mentions) + slots * std::ssize(hosts), limits::nodes, "hosts");
            for (const std::string& host : hosts) {
                mentions.insert(mentions.end(), slots, {host, lines.number()});
            }
        });
    }
    if (mentions.empty()) {
        fail("{}:1: no hosts in this file", file.name());
    }
    return mentions;
}
} // namespace topomgr
