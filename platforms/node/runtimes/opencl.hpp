#pragma once
#include "platforms/node/runtimes/vendor_library.hpp"

#include <cstddef>
#include <optional>

namespace topomgr {
/// clGetDeviceInfo; empty if the device does not know the query.
template <class Value>
std::optional<Value> opencl_info(const VendorLibrary& opencl, void* device, unsigned query) {
    Value value{};
    const int status = opencl.call("clGetDeviceInfo", device, query, sizeof value, &value, nullptr);
    return status == 0 ? std::optional(value) : std::nullopt;
}
} // namespace topomgr
