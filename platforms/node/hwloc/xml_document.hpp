#pragma once
#include "topomgr/detail/cpu_sets.hpp"
#include "topomgr/detail/fail.hpp"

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
    /// The object's os_index.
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

    std::string_view text_;
    std::string name_;
    pugi::xml_document document_;
    int version_ = 1;
};

inline std::string_view type_of(pugi::xml_node object) {
    return object.attribute("type").value();
}

/// The value of an <info> child, or "".
inline std::string_view info_of(pugi::xml_node element, const char* name) {
    return element.find_child_by_attribute("info", "name", name).attribute("value").value();
}
} // namespace topomgr
