#include "platforms/node/probe/probe.hpp"
#include "platforms/node/binding/affinity.hpp"
#include "platforms/node/binding/bound_nodes.hpp"
#include "platforms/node/probe/probe_target.hpp"
#include "platforms/node/runtimes/inventory.hpp"
#include "topomgr/polling.hpp"
#include "topomgr/support/fail.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <map>
#include <mutex>
#include <thread>

namespace topomgr {
namespace {
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// For starting a driver and compiling kernels, which takes seconds on a busy machine.
constexpr double setup_allowance = 60;
/// A display watchdog allows a kernel 2 s or more.
constexpr double watchdog_slice = 0.5;

Clock::time_point after(double seconds) {
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
}

/// Times `round_trip` until there are enough samples, `seconds` have passed or it returns false.
template <class RoundTrip>
RoundTrips sample(int wanted, double seconds, RoundTrip round_trip) {
    std::vector<double> times;
    times.reserve(wanted);
    for (const auto end = after(seconds);
         std::ssize(times) < wanted && (times.empty() || Clock::now() < end);) {
        const auto start = Clock::now();
        if (!round_trip()) {
            break;
        }
        times.push_back(Seconds(Clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times.empty() ? RoundTrips()
                         : RoundTrips{static_cast<int>(times.size()), times[times.size() / 2],
                                      times[times.size() * 99 / 100]};
}

/// The measurements, which a thread of their own makes, since a call into a runtime may never return.
class Session {
public:
    Session(ProbeOptions options, ShownDevice device, ProbeResult result)
        : options_(options), device_(std::move(device)), result_(std::move(result)) {}

    ProbeResult run() {
        target_ = result_.runtime == "CUDA" ? open_cuda_target(options_.device) : open_opencl_target(device_);
        result_.watchdog = target_->has_watchdog();
        result_.no_flag_because = target_->why_no_flags();
        const double limit =
            result_.watchdog == true ? std::min(options_.time_limit, watchdog_slice) : options_.time_limit;
        const auto launch = [&] {
            target_->launch_empty_kernel();
            target_->wait_for_kernel();
            return true;
        };
        // Runtimes compile and start threads at the first launch, and those must not inherit the binding.
        launch();
        for (ProbeRow& row : result_.rows) {
            allow(setup_allowance, nullptr);
            bind_cpus({row.cpu});
            row.launch = sample(options_.samples, limit / 4, launch);
            if (result_.no_flag_because.empty()) {
                row.flag = time_flag(target_->share_flags(result_.numa.value_or(row.numa)), limit);
            }
        }
        target_.reset();
        return result_;
    }

    /// From the waiting thread. At the deadline it tells the kernel to end; false if even that does not help.
    bool is_alive() {
        const std::lock_guard lock(mutex_);
        if (Clock::now() > deadline_ && flags_ != nullptr) {
            flags_->request = Flags::stop;
        }
        return Clock::now() < deadline_ + std::chrono::seconds(5);
    }

private:
    void allow(double seconds, Flags* flags) {
        const std::lock_guard lock(mutex_);
        deadline_ = after(seconds);
        flags_ = flags;
    }

    RoundTrips time_flag(Flags& flags, double limit) {
        const auto end = after(limit);
        std::uint32_t sequence = 0;
        const auto round_trip = [&] {
            flags.request.store(++sequence, std::memory_order_release);
            for (unsigned polls = 1; flags.answer.load(std::memory_order_acquire) != sequence; ++polls) {
                if (polls % 65536 == 0 && Clock::now() > end) {
                    return false;
                }
            }
            return true;
        };
        allow(limit, &flags);
        target_->launch_resident_kernel(limit);
        // The first answer includes the kernel's start.
        const RoundTrips trips =
            round_trip() ? sample(options_.samples, limit / 4, round_trip) : RoundTrips();
        flags.request = Flags::stop;
        allow(limit, nullptr);
        target_->wait_for_kernel();
        if (trips.samples == 0) {
            throw Error(
                fmt::format("the resident kernel on {} did not answer within {} s, and has been stopped; "
                            "the device may not run kernels beside the host, so launch them instead",
                            quoted(result_.model), limit));
        }
        return trips;
    }

    ProbeOptions options_;
    ShownDevice device_;
    ProbeResult result_;
    std::unique_ptr<ProbeTarget> target_;
    std::mutex mutex_;
    Clock::time_point deadline_ = after(setup_allowance);
    /// Set while a kernel may be polling them.
    Flags* flags_ = nullptr;
};

std::string why_empty(const RuntimeView& view) {
    if (!view.installed) {
        return view.name + " is not installed";
    }
    return view.name + (view.failure.empty() ? " shows no device" : " did not start: " + view.failure);
}

/// CUDA comes first, as NVIDIA's OpenCL cannot share a flag with a running kernel.
RuntimeView runtime_with_devices() {
    const RuntimeView cuda = cuda_view();
    RuntimeView view = cuda.devices.empty() ? opencl_view(true) : cuda;
    if (view.devices.empty()) {
        throw Error(fmt::format("nothing to probe: {}, and {}", why_empty(cuda), why_empty(view)));
    }
    return view;
}

/// A row for each NUMA node that has a CPU for this process, on the core that suits a polling thread best.
std::vector<ProbeRow> places_to_measure(const NodeLayout& layout, std::optional<int> device) {
    std::map<int, int> cpu_on;
    for (const Core& core : layout.cores) {
        const auto [entry, is_new] = cpu_on.try_emplace(layout.dies[core.die].numa, core.cpus.front());
        entry->second = core.efficiency ? entry->second : core.cpus.front();
    }
    if (device) {
        const int cpu = polling_cpu(layout, *device);
        cpu_on[layout.dies[layout.cores[binding_of_cpus(layout, {&cpu, 1}).cores.front()].die].numa] = cpu;
    }
    std::vector<ProbeRow> rows;
    for (const auto& [numa, cpu] : cpu_on) {
        rows.push_back({numa, cpu, {}, {}});
    }
    return rows;
}
} // namespace

ProbeResult probe_device(const ProbeOptions& options) {
    if (options.samples < 1 || options.samples > 10'000'000 ||
        !(options.time_limit > 0 && options.time_limit <= 600)) {
        fail("a probe takes 1 to 10,000,000 samples and a time limit above 0 and up to 600 s");
    }
    const RuntimeView view = runtime_with_devices();
    if (options.device < 0 || options.device >= std::ssize(view.devices)) {
        fail("{} shows devices 0 to {}, so no device {}", view.name, view.devices.size() - 1, options.device);
    }
    const ShownDevice& shown = view.devices[options.device];
    LayoutRequest here;
    here.allowed_only = true;
    const NodeLayout layout = take_inventory(here, AskRuntimes::cuda_and_hsa).layout;
    const std::optional<int> device = find_shown(layout, shown);
    ProbeResult result;
    result.runtime = view.name;
    result.model = shown.model;
    result.rows = places_to_measure(layout, device);
    if (device) {
        result.id = layout.devices[*device].id;
        result.numa = layout.devices[*device].numa;
    }
    const auto session = std::make_shared<Session>(options, shown, std::move(result));
    std::packaged_task<ProbeResult()> task([session] { return session->run(); });
    std::future<ProbeResult> outcome = task.get_future();
    std::thread worker(std::move(task));
    while (outcome.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
        if (!session->is_alive()) {
            worker.detach();
            throw Error(fmt::format("{} on {} did not answer, even when told to stop", view.name,
                                    quoted(shown.model)));
        }
    }
    worker.join();
    return outcome.get();
}

const ProbeRow& ProbeResult::best_row() const {
    const auto times = [](const ProbeRow& row) { return std::pair(row.flag.median, row.launch.median); };
    return rows.at(
        std::min_element(rows.begin(), rows.end(),
                         [&](const ProbeRow& a, const ProbeRow& b) { return times(a) < times(b); }) -
        rows.begin());
}

std::optional<double> ProbeResult::poll_up_to() const {
    // From kernel + flag <= 0.9 x (kernel + launch).
    const double longest = 9 * best_row().launch.median - 10 * best_row().flag.median;
    return best_row().flag.samples > 0 && watchdog != true && longest >= 0 ? std::optional(longest)
                                                                           : std::nullopt;
}
} // namespace topomgr
