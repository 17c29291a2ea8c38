#include "topomgr/python/wide_hops.hpp"

#include "topomgr/error.hpp"

#include <algorithm>
#include <array>

namespace topomgr::python {
namespace {
/// Short, so that memory delivers later ranks while these are worked on.
constexpr std::size_t chunk = 128;
constexpr std::size_t read_ahead = 512;

/// Returns every bit that is set in any of the ranks.
#if defined(__x86_64__) && defined(__GLIBC__)
[[gnu::target_clones("avx2", "default")]]
#endif
std::int64_t
copy_low_halves(const std::int64_t* ranks, std::size_t count, int* out) {
    std::int64_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) {
        out[i] = static_cast<int>(ranks[i]);
        bits |= ranks[i];
    }
    return bits;
}

std::span<const int> narrow(std::span<const std::int64_t> ranks, std::array<int, chunk>& room) {
    const std::int64_t bits = copy_low_halves(ranks.data(), ranks.size(), room.data());
    if (bits >> 31 != 0) {
        const auto bad = std::ranges::find_if(ranks, [](std::int64_t rank) { return rank >> 31 != 0; });
        throw InputError("there is no rank " + std::to_string(*bad));
    }
    return {room.data(), ranks.size()};
}

void prefetch(std::span<const std::int64_t> ranks, std::size_t from) {
    for (std::size_t i = from; i < std::min(from + chunk, ranks.size()); i += 8) {
        __builtin_prefetch(&ranks[i], 0, 2);
    }
}
} // namespace

void wide_hops(const TopoManager& job, std::span<const std::int64_t> a, std::span<const std::int64_t> b,
               std::span<int> out) {
    if (b.size() != out.size() || (a.size() != out.size() && a.size() != 1)) {
        throw InputError("the arrays of ranks differ in length");
    }
    std::array<int, chunk> from{};
    std::array<int, chunk> to{};
    for (std::size_t done = 0; done < out.size(); done += chunk) {
        const std::span<int> part = out.subspan(done, std::min(chunk, out.size() - done));
        const std::span<const int> targets = narrow(b.subspan(done, part.size()), to);
        prefetch(a, done + read_ahead);
        prefetch(b, done + read_ahead);
        a.size() == 1 ? job.hops(narrow(a, from)[0], targets, part)
                      : job.hops(narrow(a.subspan(done, part.size()), from), targets, part);
    }
}
} // namespace topomgr::python
