#include "platforms/node/layout/hwloc/synthetic_levels.hpp"

#include "platforms/node/layout/limits.hpp"
#include "topomgr/support/checked.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/strings.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace topomgr {
namespace {
using Level = SyntheticLevels::Level;

constexpr int most_levels = 64;
constexpr std::string_view digits = "0123456789";
constexpr std::string_view separators = " \t\r\n,;";

/// hwloc would take a leading zero for octal.
int parse_size(std::string_view text) {
    const auto size = text.starts_with('0') ? std::nullopt : to_integer(text);
    if (!size || *size < 1 || *size > limits::cpus_of_node) {
        fail("expected a count from 1 to {} without leading zeros, found {}", limits::cpus_of_node,
             quoted(text));
    }
    return static_cast<int>(*size);
}

/// One digit of an interleaved index. It rises every `step` objects, and wraps at `count`.
struct Loop {
    int step = 1;
    int count = 1;
};

/// From "2*8:1*2".
std::vector<Loop> loops_by_number(std::string_view text) {
    std::vector<Loop> loops;
    for (const std::string_view loop : split(text, ':')) {
        const std::vector<std::string_view> sizes = split(loop, '*');
        if (sizes.size() != 2) {
            fail("expected STEP*COUNT, found {}", quoted(loop));
        }
        loops.push_back({parse_size(sizes[0]), parse_size(sizes[1])});
    }
    return loops;
}

/// From "core:pack". Each level counts within the nearest of the named ones above it.
std::vector<Loop> loops_by_type(std::string_view text, const std::vector<Level>& levels, int total) {
    std::vector<const Level*> named;
    for (const std::string_view name : split(text, ':')) {
        const auto is_named = [type = object_type_named(name)](const Level& level) {
            return level.type == type;
        };
        const Level& level = *std::find_if(levels.begin(), levels.end() - 1, is_named);
        if (std::count_if(levels.begin(), levels.end() - 1, is_named) != 1 || level.width > total ||
            std::count(named.begin(), named.end(), &level) > 0) {
            fail("{} must name one level above these objects, and only once", quoted(name));
        }
        named.push_back(&level);
    }
    std::vector<Loop> loops;
    for (const Level* level : named) {
        int above = 1;
        for (const Level* other : named) {
            above = other < level ? std::max(above, other->width) : above;
        }
        loops.push_back({total / level->width, level->width / above});
    }
    return loops;
}

std::vector<int> interleave(std::vector<Loop> loops, int total) {
    std::erase_if(loops, [](Loop loop) { return loop.count == 1; });
    std::vector<int> indexes(total);
    int weight = 1;
    for (const Loop loop : loops) {
        if (total % (weight * loop.count) != 0) {
            fail("the counts do not multiply to {}", total);
        }
        for (int object = 0; object < total; ++object) {
            indexes[object] += object / loop.step % loop.count * weight;
        }
        weight *= loop.count;
    }
    // The loop of step 1 may be left out.
    for (int object = 0; object < total; ++object) {
        indexes[object] += object % (total / weight) * weight;
    }
    return indexes;
}

std::vector<int> parse_indexes(std::string_view text, const std::vector<Level>& levels, int total) {
    std::vector<int> indexes(total);
    if (text.empty()) {
        std::iota(indexes.begin(), indexes.end(), 0);
    } else if (digits.find(text.front()) == digits.npos) {
        indexes = interleave(loops_by_type(text, levels, total), total);
    } else {
        indexes =
            text.find('*') == text.npos ? parse_cpu_list(text) : interleave(loops_by_number(text), total);
    }
    if (std::ssize(indexes) != total || std::ssize(std::set(indexes.begin(), indexes.end())) != total) {
        fail("expected {} different numbers, which {} does not give", total, quoted(text));
    }
    return indexes;
}

class LevelParser {
public:
    explicit LevelParser(std::string_view description) : rest_(trim(description)) {}

    SyntheticLevels parse() {
        read_attributes();
        for (take_any(separators); !rest_.empty(); take_any(separators)) {
            if (take('[')) {
                read_attached_memory();
            } else {
                read_level();
            }
        }
        name_untyped_levels();
        require_sound_levels();
        const int numa_nodes = place_memory();
        const auto number = [&](std::string_view text, int total) {
            return in_context("indexes", [&] { return parse_indexes(text, levels_, total); });
        };
        return {levels_, number(indexes_of_level_.back(), levels_.back().width),
                number(numa_indexes_, numa_nodes)};
    }

private:
    std::string_view take_up_to(std::size_t end) {
        const std::string_view taken = rest_.substr(0, end);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::string_view take_any(std::string_view characters) {
        return take_up_to(rest_.find_first_not_of(characters));
    }

    bool take(char wanted) { return !take_up_to(rest_.starts_with(wanted) ? 1 : 0).empty(); }

    void expect(char wanted) {
        if (!take(wanted)) {
            fail("expected '{}', found {}", wanted, rest_.empty() ? "the end" : quoted(rest_));
        }
    }

    hwloc_obj_type_t read_type() {
        const std::string_view name = take_up_to(rest_.find_first_of(":(] "));
        const auto type = object_type_named(name);
        if (!type || type == HWLOC_OBJ_MACHINE ||
            (hwloc_obj_type_is_normal(*type) == 0 && type != HWLOC_OBJ_NUMANODE)) {
            fail("expected pack, die, group, numa, a cache such as l3, core or pu, found {}", quoted(name));
        }
        return *type;
    }

    /// Returns the value of "indexes". Sizes of memory make no difference here.
    std::string_view read_attributes() {
        std::string_view indexes;
        if (take('(')) {
            for (const std::string_view attribute : split(take_up_to(rest_.find(')')), ' ')) {
                const std::string name = lower_case(attribute.substr(0, attribute.find('=') + 1));
                if (name == "indexes=") {
                    indexes = attribute.substr(name.size());
                } else if (name != "memory=" && !name.ends_with("size=") && !attribute.empty()) {
                    fail("expected indexes=, memory= or size=, found {}", quoted(attribute));
                }
            }
            expect(')');
        }
        return indexes;
    }

    void read_attached_memory() {
        if (read_type() != HWLOC_OBJ_NUMANODE) {
            fail("only [numa] can be attached to a level");
        }
        const std::string_view indexes = read_attributes();
        numa_indexes_ = indexes.empty() ? numa_indexes_ : indexes;
        expect(']');
        levels_.back().memories = within_limit(levels_.back().memories + 1, limits::numa_nodes, "NUMA nodes");
    }

    void read_level() {
        within_limit(std::ssize(levels_), most_levels, "levels");
        Level level;
        last_is_untyped_ = digits.find(rest_.front()) != digits.npos;
        if (last_is_untyped_) {
            ++untyped_;
        } else {
            level.type = read_type();
            take_any(" ");
            expect(':');
            take_any(" ");
        }
        const int count = parse_size(take_up_to(rest_.find_first_of(std::string(separators) + "([")));
        level.width = within_limit(levels_.back().width * count, limits::cpus_of_node, "CPUs");
        levels_.push_back(level);
        indexes_of_level_.push_back(read_attributes());
    }

    /// By hwloc's rule, which gives out the types NUMA node, package, core, four caches and groups in turn.
    void name_untyped_levels() {
        if (last_is_untyped_) {
            levels_.back().type = HWLOC_OBJ_PU;
            --untyped_;
        }
        if (untyped_ == 0) {
            return;
        }
        if (untyped_ != std::ssize(levels_) - 2) {
            fail("either all levels above the last have a type, or none has");
        }
        const int numa = attached_memories() == 0 ? 1 : 0;
        const int groups = std::max(untyped_ - numa - 6, 0);
        const int packages = untyped_ > numa ? 1 : 0;
        if (packages > 0) {
            levels_[1 + groups].type = HWLOC_OBJ_PACKAGE;
        }
        if (numa > 0) {
            levels_[1 + groups + packages].type = HWLOC_OBJ_NUMANODE;
        }
        if (untyped_ > numa + packages) {
            levels_[untyped_].type = HWLOC_OBJ_CORE;
        }
    }

    void require_sound_levels() const {
        if (levels_.back().type != HWLOC_OBJ_PU) {
            fail("the last level must be pu, the hardware threads of a core, as in 'core:8 pu:1'");
        }
        int cores = levels_.back().width;
        for (const hwloc_obj_type_t type :
             {HWLOC_OBJ_PU, HWLOC_OBJ_CORE, HWLOC_OBJ_NUMANODE, HWLOC_OBJ_DIE, HWLOC_OBJ_PACKAGE}) {
            const auto is_it = [&](const Level& level) { return level.type == type; };
            if (std::count_if(levels_.begin(), levels_.end(), is_it) > 1) {
                fail("there are two {} levels", hwloc_obj_type_string(type));
            }
            const auto level = std::find_if(levels_.begin(), levels_.end(), is_it);
            if (level != levels_.end() && type == HWLOC_OBJ_CORE) {
                cores = level->width;
            } else if (level != levels_.end() && type != HWLOC_OBJ_PU && level->width > cores) {
                fail("the {} level must come before the cores", hwloc_obj_type_string(type));
            }
        }
    }

    [[nodiscard]] int attached_memories() const {
        int count = 0;
        for (const Level& level : levels_) {
            count = within_limit(count + level.width * level.memories, limits::numa_nodes, "NUMA nodes");
        }
        return count;
    }

    /// Returns how many NUMA nodes there are.
    int place_memory() {
        for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
            if (levels_[depth].type == HWLOC_OBJ_NUMANODE) {
                if (attached_memories() > 0) {
                    fail("NUMA nodes are either a level or attached with [numa], not both");
                }
                levels_[depth].memories = 1;
                numa_indexes_ = indexes_of_level_[depth];
            }
        }
        if (attached_memories() == 0) {
            levels_.front().memories = 1;
        }
        return attached_memories();
    }

    std::string_view rest_;
    std::vector<Level> levels_{{HWLOC_OBJ_MACHINE}};
    std::vector<std::string_view> indexes_of_level_{""};
    std::string_view numa_indexes_;
    /// Levels that are a bare number.
    int untyped_ = 0;
    bool last_is_untyped_ = false;
};
} // namespace

SyntheticLevels parse_synthetic_levels(std::string_view description) {
    return LevelParser(description).parse();
}
} // namespace topomgr
