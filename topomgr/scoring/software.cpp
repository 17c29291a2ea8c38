#include "topomgr/scoring/software.hpp"

#include <array>

namespace topomgr {
namespace {
/// Narrowest first.
constexpr std::array<std::string_view, 2> software_classes{"nccl", "gpu"};
} // namespace

Software::Software(const TimeModel& model, Transport transport)
    : Software(model, std::span(software_classes).last(static_cast<std::size_t>(transport))) {}

Software::Software(const TimeModel& model, std::span<const std::string_view> classes)
    : overhead(model.value("overhead", classes)), local_overhead(model.value("local_overhead", classes)),
      local_bandwidth(model.value("local_bandwidth", classes)),
      overhead_share(model.value("overhead_share", classes)),
      eager_bytes(model.value("eager_bytes", classes)),
      eager_bandwidth(model.value("eager_bandwidth", classes)),
      rendezvous_overhead(model.value("rendezvous_overhead", classes)),
      local_rendezvous_overhead(model.value("local_rendezvous_overhead", classes)),
      gpu_link_efficiency(model.value("gpu_link_efficiency", classes)),
      shared_efficiency(model.value("shared_efficiency", classes)),
      call_overhead(model.value("call_overhead", classes)),
      block_overhead(model.value("block_overhead", classes)),
      reduce_bandwidth(model.value("reduce_bandwidth", classes)),
      reduce_overhead(model.value("reduce_overhead", classes)),
      staging_bytes(model.value("staging_bytes", classes)),
      scratch_bytes(model.value("scratch_bytes", classes)),
      scratch_bandwidth(model.value("scratch_bandwidth", classes)),
      round_bandwidth(model.value("round_bandwidth", classes)),
      allreduce_efficiency(model.value("allreduce_efficiency", classes)),
      alltoall_efficiency(model.value("alltoall_efficiency", classes)),
      doubling_bytes(model.value("doubling_bytes", classes)),
      chunk_bytes(model.value("chunk_bytes", classes)) {}
} // namespace topomgr
