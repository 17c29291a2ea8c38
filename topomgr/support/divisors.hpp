#pragma once
#include <algorithm>
#include <vector>

namespace topomgr {
/// Ascending.
inline std::vector<int> divisors(int number) {
    std::vector<int> result;
    for (int low = 1; low <= number / low; ++low) {
        if (number % low == 0) {
            result.push_back(low);
            result.push_back(number / low);
        }
    }
    std::sort(result.begin(), result.end());
    result.erase(std::unique(result.begin(), result.end()), result.end());
    return result;
}
} // namespace topomgr
