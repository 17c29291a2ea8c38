#pragma once
#include <array>
#include <cstdint>
#include <cstring>

namespace topomgr {
/// Eight floats in memory. Lane by lane, arithmetic gives the same bits with any instruction set.
using Lanes = std::array<float, 8>;
using LaneRegister = float __attribute__((vector_size(sizeof(Lanes))));
using LaneBits = std::int32_t __attribute__((vector_size(sizeof(Lanes))));
/// Half a register, which every instruction set passes by value alike.
using Four = float __attribute__((vector_size(16)));

// Registers go by reference, because their calling convention depends on the instruction set.
inline void load(LaneRegister& to, const Lanes& from) {
    std::memcpy(&to, &from, sizeof from);
}

inline void store(Lanes& to, const LaneRegister& from) {
    std::memcpy(&to, &from, sizeof to);
}

template <class Work>
[[gnu::flatten]] void run_with_baseline_vectors(Work& work) {
    work();
}

#ifdef __x86_64__
template <class Work>
[[gnu::flatten, gnu::target("avx2,bmi2")]] void run_with_avx2(Work& work) {
    work();
}
#endif

/// Runs `work`, and all that it calls inline, compiled for the widest vectors that this processor has.
template <class Work>
void run_vectorised(Work work) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        run_with_avx2(work);
        return;
    }
#endif
    run_with_baseline_vectors(work);
}
} // namespace topomgr
