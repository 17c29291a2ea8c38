#include "topomgr/io/hosts/host_runs.hpp"

#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/hosts/hostlist_size.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/host_names.hpp"
#include "topomgr/support/limits.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <set>

namespace topomgr {
void HostRuns::add(std::string_view list, std::int64_t slots, std::int64_t line) {
    for (const std::string_view word : split_hostlist(list)) {
        Run run{std::string(word), slots, line};
        // An IPv6 address has several colons.
        const std::size_t mark = std::ranges::count(word, ':') == 1 ? word.find(':') : word.find('*');
        if (mark != word.npos) {
            const auto count = to_integer(word.substr(mark + 1));
            if (mark == 0 || !count || *count < 0 || *count > limits::nodes) {
                fail("expected a host and a slot count from 0 to {}, as in n1:4, found {}", limits::nodes,
                     quoted(word));
            }
            run = {std::string(word.substr(0, mark)), *count, line};
        }
        size_ = within_limit(size_ + std::max<std::int64_t>(run.slots, 1) * hostlist_size(run.list),
                             limits::nodes, "hosts");
        runs_.push_back(std::move(run));
    }
}

void HostRuns::exclude(std::string_view list) {
    size_ = within_limit(size_ + hostlist_size(list), limits::nodes, "hosts");
    excluded_.append(list) += ',';
}

std::vector<HostMention> HostRuns::mentions() const {
    std::set<std::string, std::less<>> excluded;
    for (const std::string& host : expand_hostlist(excluded_)) {
        excluded.emplace(without_domain(host));
    }
    std::vector<HostMention> mentions;
    mentions.reserve(size_);
    for (const Run& run : runs_) {
        for (const std::string& host : expand_hostlist(run.list)) {
            mentions.insert(mentions.end(), excluded.contains(without_domain(host)) ? 0 : run.slots,
                            {host, run.line});
        }
    }
    return mentions;
}
} // namespace topomgr
