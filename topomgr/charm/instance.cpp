// The one instance of a process, which Charm++'s interface takes for granted.
#include "topomgr/charm/instance.hpp"

#include "topomgr/charm/TopoManager.h"

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

namespace topomgr::charm {
namespace {
struct Request {
    std::optional<TopoManager> installed;
    int own_process = 0;
    int pes = 0;
    int threads = 1;
};

struct Built {
    std::shared_ptr<const Machine> machine;
    std::optional<::TopoManager> object;
    std::map<std::pair<List, int>, std::vector<int>> lists;
};

struct Instance {
    std::recursive_mutex mutex;
    Request request;
    Built built;
    /// Counts changes, so that a thread takes the lock only once after each.
    std::atomic<unsigned> generation = 1;
};

Instance& instance() {
    // Never destroyed, as other static objects may ask until the very end.
    static auto* const only = new Instance;
    return *only;
}

/// The job with a rank for each PE.
TopoManager requested_job(const Request& request) {
    const TopoManager job =
        request.installed ? *request.installed : make_topo_manager(JobOptions::from_environment());
    const int ranks = job.rank_count();
    const std::int64_t pes =
        request.pes > 0 ? request.pes : std::int64_t{ranks} * (request.installed ? request.threads : 1);
    // The job's ranks stand for processes if there are too few of them for the PEs.
    const int pes_per_rank = request.installed || pes > ranks ? request.threads : 1;
    if (pes > std::min(limits::ranks, std::int64_t{ranks} * pes_per_rank)) {
        throw InputError(std::to_string(pes) + " PEs do not fit a job of " + std::to_string(ranks) +
                         " ranks; describe it with TOPOMGR_MACHINE, TOPOMGR_HOSTS and TOPOMGR_PPN");
    }
    return job_of_pes(job, static_cast<int>(pes), pes_per_rank);
}

template <class Change>
void change_request(const char* name, const Change& change) noexcept {
    reporting_failure(name, [&] {
        const std::lock_guard lock(instance().mutex);
        change(instance().request);
        instance().built = {};
        ++instance().generation;
    });
}
} // namespace

const std::shared_ptr<const Machine>& shared_machine() {
    thread_local unsigned known_generation = 0;
    auto& [mutex, request, built, generation] = instance();
    if (known_generation != generation) {
        const std::lock_guard lock(mutex);
        if (!built.machine) {
            built.machine = std::make_shared<const Machine>(requested_job(request), request.threads, false);
        }
        known_generation = generation;
    }
    return built.machine;
}

int own_process() {
    const std::lock_guard lock(instance().mutex);
    if (instance().request.installed) {
        return instance().request.own_process;
    }
    for (const char* name : {"PMIX_RANK", "PMI_RANK", "ALPS_APP_PE", "SLURM_PROCID"}) {
        if (const char* value = std::getenv(name)) {
            return std::atoi(value);
        }
    }
    return 0;
}

std::vector<int>& kept_list(List kind, int key, const std::function<std::vector<int>()>& make) {
    const std::lock_guard lock(instance().mutex);
    auto& lists = instance().built.lists;
    const auto found = lists.find({kind, key});
    return found != lists.end() ? found->second : lists.emplace(std::pair(kind, key), make()).first->second;
}
} // namespace topomgr::charm

using namespace topomgr::charm;
using topomgr::InputError;
namespace limits = topomgr::limits;

TopoManager* TopoManager::getTopoManager() {
    const std::lock_guard lock(instance().mutex);
    std::optional<TopoManager>& object = instance().built.object;
    return object ? &*object : &object.emplace();
}

void TopoManager_install(const topomgr_job* job, int my_rank) {
    change_request(__func__, [&](Request& request) {
        request.installed = job != nullptr ? std::optional(job->job) : std::nullopt;
        request.own_process = my_rank;
    });
}

void TopoManager_init(int numpes) {
    const char* const name = __func__;
    reporting_failure(name, [&] {
        // Charm++ programs call this from every thread, so a repeat must not pull the instance from under
        // them.
        const std::lock_guard lock(instance().mutex);
        const auto& machine = instance().built.machine;
        const bool has_them = machine && machine->job().rank_count() == numpes;
        if (instance().request.pes != numpes && !has_them) {
            change_request(name, [&](Request& request) { request.pes = numpes; });
        }
        shared_machine();
    });
}

void TopoManager_setNumThreads(int t) {
    change_request(__func__, [&](Request& request) {
        if (t > limits::ranks) {
            throw InputError(std::to_string(t) + " threads are more than the limit of " +
                             std::to_string(limits::ranks) + " PEs");
        }
        request.threads = std::max(t, 1);
    });
}

void TopoManager_reset() {
    change_request(__func__, [](Request&) {});
}

void TopoManager_free() {
    change_request(__func__, [](Request& request) { request = {}; });
}
