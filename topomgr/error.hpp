#pragma once
#include "topomgr/export.hpp"

#include <stdexcept>

namespace topomgr {
/// The base of what the library throws on purpose. The message is written for the end user.
struct TOPOMGR_API Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A file, option or argument is wrong. The message says where, what was found and what would work.
struct TOPOMGR_API InputError : Error {
    using Error::Error;
};
} // namespace topomgr
