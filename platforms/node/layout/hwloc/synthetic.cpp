#include "platforms/node/layout/hwloc/synthetic.hpp"

#include "platforms/node/layout/hwloc/object_type.hpp"
#include "platforms/node/layout/hwloc/topology.hpp"
#include "platforms/node/layout/hwloc/xml_reader.hpp"
#include "platforms/node/layout/limits.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace topomgr {
namespace {
/// hwloc would take a leading zero for octal.
int parse_size(std::string_view text) {
    const auto size = text.starts_with('0') ? std::nullopt : to_integer(text);
    if (!size || *size < 1 || *size > limits::cpus_of_node) {
        fail("expected a count from 1 to {} without leading zeros, found {}", limits::cpus_of_node,
             quoted(text));
    }
    return static_cast<int>(*size);
}

/// Passes a description on to hwloc's parser, unless the node is too large, or hwloc would abort on it or
/// build another node in silence. tests/platforms/node/test_synthetic.py has a case of each.
class SyntheticGuard {
public:
    explicit SyntheticGuard(std::string_view description) {
        const std::string text = lower_case(description);
        for (std::string_view rest = text; !rest.empty();) {
            const std::size_t end = rest[0] == '(' ? rest.find(')') + 1 : rest.find_first_of("([]:,; \t\r\n");
            if (end == 0 && rest[0] == '(') {
                fail("expected ')', found the end");
            }
            add(rest.substr(0, std::max<std::size_t>(end, 1)));
            rest.remove_prefix(std::min(std::max<std::size_t>(end, 1), rest.size()));
        }
        if (!numa_indexes_.empty()) {
            check_indexes(numa_indexes_, attached_, numa_depth_);
        }
    }

    /// In the one spelling that hwloc takes.
    [[nodiscard]] const std::string& text() const { return text_; }

private:
    void add(std::string_view word) {
        if (word[0] == '(') {
            return add_attributes(word);
        }
        if (word == "[" || word == "]") {
            is_attached_ = word == "[";
            attached_ =
                within_limit(attached_ + (is_attached_ ? width_ : 0), limits::numa_nodes, "NUMA nodes");
        } else if (word[0] >= '0' && word[0] <= '9') {
            constexpr int most_levels = 64;
            width_ = within_limit(width_ * parse_size(word), limits::cpus_of_node, "CPUs");
            types_.push_back(std::exchange(type_, std::nullopt));
            within_limit(std::ssize(types_), most_levels, "levels");
            text_ += text_.ends_with(':') ? "" : " ";
        } else if (word.find_first_of(",; \t\r\n") == 0) {
            return;
        } else if (word != ":") {
            add_type(word);
        }
        text_ += word;
    }

    void add_type(std::string_view name) {
        const auto type = object_type_named(name);
        if (!type || (hwloc_obj_type_is_normal(*type) == 0 && type != HWLOC_OBJ_NUMANODE)) {
            fail("expected pack, die, group, numa, a cache such as l3, core or pu, found {}", quoted(name));
        }
        if (is_attached_) {
            return;
        }
        constexpr std::array above_cores{HWLOC_OBJ_PACKAGE, HWLOC_OBJ_DIE, HWLOC_OBJ_NUMANODE};
        if (std::ranges::count(types_, HWLOC_OBJ_CORE) > 0 && std::ranges::count(above_cores, *type) > 0) {
            fail("the {} level must come before the cores", hwloc_obj_type_string(*type));
        }
        type_ = type;
        text_ += ' ';
    }

    /// Sizes of memory make no difference here, and only hwloc would know their units' letter case.
    void add_attributes(std::string_view word) {
        constexpr std::string_view key = "indexes=";
        const std::size_t at = word.find(key);
        const std::string_view value = at == word.npos ? "" : word.substr(at + key.size());
        const std::string indexes(value.substr(0, value.find_first_of(" )")));
        if (!indexes.empty() && is_attached_) {
            numa_indexes_ = indexes;
            numa_depth_ = types_.size();
        } else if (!indexes.empty()) {
            check_indexes(indexes, width_, types_.size());
        }
        text_ += indexes.empty() ? "" : fmt::format("({}{})", key, indexes);
    }

    /// A list ("0,2,1,3"), loops ("2*2:1*2"), or the types of levels among the first `depth` ("pack:core").
    void check_indexes(std::string_view text, int objects, std::size_t depth) const {
        if (text.find_first_not_of("0123456789,") == text.npos) {
            const std::vector<int> listed = parse_cpu_list(text);
            if (std::ssize(listed) != objects ||
                std::ssize(std::set(listed.begin(), listed.end())) != objects) {
                fail("expected {} different numbers, which {} does not give", objects, quoted(text));
            }
            return;
        }
        int product = 1;
        auto above = std::vector(types_.begin(), types_.begin() + static_cast<int>(depth));
        for (const std::string_view loop : split(text, ':')) {
            if (const std::size_t star = loop.find('*'); star != loop.npos) {
                parse_size(loop.substr(0, star));
                if (objects % (product *= parse_size(loop.substr(star + 1))) != 0) {
                    fail("the counts in {} do not multiply to {}", quoted(text), objects);
                }
            } else if (const auto type = object_type_named(loop); !type || std::erase(above, type) != 1) {
                fail("{} must name one level above these objects, and only once", quoted(loop));
            }
        }
    }

    std::string text_;
    /// Of each level so far, and of the one whose count is to come.
    std::vector<std::optional<hwloc_obj_type_t>> types_;
    std::optional<hwloc_obj_type_t> type_;
    /// The objects of the last level.
    int width_ = 1;
    /// Of the NUMA nodes in square brackets.
    bool is_attached_ = false;
    int attached_ = 0;
    std::string numa_indexes_;
    std::size_t numa_depth_ = 0;
};
} // namespace

NodeLayout synthetic_layout(std::string_view description) {
    std::string name(trim(description));
    std::ranges::replace_if(
        name, [](unsigned char c) { return c < ' '; }, ' ');
    return in_context("synthetic description " + quoted(description), [&] {
        const HwlocTopology topology;
        const std::string text(trim(SyntheticGuard(description).text()));
        if (hwloc_topology_set_synthetic(topology.get(), text.c_str()) != 0) {
            fail("hwloc refuses it; the last level must be pu, as in 'pack:2 core:8 pu:1', and "
                 "HWLOC_SYNTHETIC_VERBOSE=1 shows the cause");
        }
        return read_hwloc_xml(topology.load(), name, false);
    });
}
} // namespace topomgr
