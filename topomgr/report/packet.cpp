#include "topomgr/report/packet.hpp"

#include "topomgr/error.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <zlib.h>

#include <algorithm>
#include <cmath>

namespace topomgr::report {
/// The sign goes in the lowest bit, and then 7 bits in each byte, lowest first.
void Packet::append(std::int64_t difference) {
    std::uint64_t rest = 2 * std::uint64_t(std::abs(difference)) + (difference < 0 ? 1 : 0);
    for (; rest > 0x7f; rest >>= 7) {
        numbers_.push_back(static_cast<char>(rest | 0x80));
    }
    numbers_.push_back(static_cast<char>(rest));
}

std::string Packet::pack(const Json& data) const {
    const std::string bytes = data.dump(-1, ' ', false, Json::error_handler_t::replace) + '\0' + numbers_;
    uLongf size = compressBound(bytes.size());
    std::string deflated(size, '\0');
    constexpr int level = 5;
    if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &size,
                  reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), level) != Z_OK) {
        throw Error("cannot compress the report's data");
    }
    namespace iterators = boost::archive::iterators;
    using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
    return {Base64(deflated.data()), Base64(deflated.data() + size)};
}

std::int64_t whole(double bytes) {
    return std::llround(std::min(bytes, 0x1p62));
}
} // namespace topomgr::report
