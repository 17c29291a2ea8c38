#pragma once
#include "topomgr/job/engine.hpp"
#include "topomgr/pattern.hpp"
#include "topomgr/scoring/path.hpp"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>

// Arrays cross as plain buffers and not through pybind11/numpy.h, so that one build suits every NumPy.
namespace topomgr::python {
namespace py = pybind11;
using pybind11::literals::operator""_a;

/// Options by name, each with its text.
using Keywords = std::vector<std::pair<std::string, std::string>>;

/// From the variables, and then the keywords.
Settings settings_with(const Keywords& keywords);

/// A contiguous array's items, for as long as this object lasts.
template <class Item>
class View {
public:
    explicit View(const py::buffer& array) : info_(array.request(!std::is_const_v<Item>)) {
        if (info_.itemsize != sizeof(Item) || PyBuffer_IsContiguous(info_.view(), 'C') == 0) {
            throw py::type_error("expected a contiguous array with items of another size");
        }
    }
    [[nodiscard]] std::span<Item> items() const {
        return {static_cast<Item*>(info_.ptr), static_cast<std::size_t>(info_.size)};
    }
    [[nodiscard]] auto copy() const {
        return std::vector<std::remove_const_t<Item>>(items().begin(), items().end());
    }

private:
    py::buffer_info info_;
};

/// A copy as a NumPy array of `Number`s, of which an item may hold several.
template <class Number, class Items>
py::object to_array(const Items& items) {
    const auto bytes = std::as_bytes(std::span(items));
    const py::bytearray copy(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return py::module_::import("numpy").attr("frombuffer")(copy, py::format_descriptor<Number>::format());
}

template <class Work>
auto without_gil(Work work) {
    const py::gil_scoped_release released;
    return work();
}

void bind_queries(py::class_<Job>& job);
void bind_modelling(py::class_<Job>& job);
} // namespace topomgr::python
