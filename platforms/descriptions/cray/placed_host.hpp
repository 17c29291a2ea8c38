#pragma once
#include <string>

namespace topomgr {
/// A host, and the nid, cname or xname that tells where it is.
struct PlacedHost {
    std::string host;
    std::string place;
};
} // namespace topomgr
