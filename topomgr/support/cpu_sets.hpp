#pragma once
#include "topomgr/export.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Sets of CPU and NUMA numbers, as Linux and hwloc write them.
namespace topomgr {
/// CPU and NUMA numbers are below this.
inline constexpr int cpu_number_limit = 1 << 16;

/// "0-3,8" or, with a stride, "0-6/2", in the order written; otherwise an InputError.
/// hwloc_bitmap_list_sscanf cannot serve: it loses the order, has no strides, and reads "010" as 8
/// (tests/support/cpu_sets_test.cpp).
std::vector<int> parse_cpu_list(std::string_view text);

/// Ascending numbers as Linux lists them: "0-3,8".
TOPOMGR_API std::string format_cpu_list(std::span<const int> cpus);

/// Words of 32 bits, the highest first: "0x00000001,,0xff". An empty word is 0, and "0xf...f" sets all above.
class CpuMask {
public:
    explicit CpuMask(std::string_view text);
    [[nodiscard]] bool has(int number) const;

private:
    std::vector<std::uint32_t> words_;
    bool endless_ = false;
};
} // namespace topomgr
