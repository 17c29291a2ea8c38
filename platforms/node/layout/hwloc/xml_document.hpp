#pragma once
#include "platforms/node/layout/hwloc/object_type.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/fail.hpp"

#include <pugixml.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace topomgr {
/// A file in any version of hwloc's XML format, which blames errors on the line of an element.
///
/// hwloc's own importer is not used: Debian's cannot load version 3, drops what follows a comment and PCI
/// domains wider than 16 bits, and crashes on files that lack an attribute.
class HwlocDocument {
public:
    /// `text` must outlive this.
    HwlocDocument(std::string_view text, std::string name);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] int version() const { return version_; }
    [[nodiscard]] pugi::xml_node topology() const { return document_.document_element(); }

    [[noreturn]] void blame(pugi::xml_node element, std::string_view cause) const;
    /// Blames the element if `count` of these `things`, a plural, is past the limit.
    void require_within(pugi::xml_node element, std::size_t count, int limit, std::string_view things) const;
    [[nodiscard]] hwloc_obj_type_t type_of(pugi::xml_node object) const;
    [[nodiscard]] int os_index(pugi::xml_node object) const;
    /// Empty if the attribute is absent.
    [[nodiscard]] std::optional<CpuMask> mask(pugi::xml_node element, const char* attribute) const;

    struct Matrix {
        /// Operating-system numbers, or the gp_index of each object.
        std::vector<std::int64_t> objects;
        /// Row by row.
        std::vector<double> values;

        [[nodiscard]] double at(std::size_t row, std::size_t column) const {
            return values[row * objects.size() + column];
        }
    };
    /// A <distances2> or <distances2hetero> element.
    [[nodiscard]] Matrix matrix(pugi::xml_node element) const;

private:
    [[nodiscard]] std::string where(std::ptrdiff_t offset) const;
    void require_sound_nesting(pugi::xml_node parent, int depth) const;

    std::string_view text_;
    std::string name_;
    pugi::xml_document document_;
    int version_ = 1;
};

inline bool is_io(hwloc_obj_type_t type) {
    return hwloc_obj_type_is_io(type) != 0;
}

/// An attribute as a name that is fit to show: cut short, and in printable ASCII, as hwloc writes it.
std::string name_in(pugi::xml_node element, const char* attribute);
/// Likewise the value of an <info> child, or "".
std::string info_of(pugi::xml_node element, const char* name);
} // namespace topomgr
