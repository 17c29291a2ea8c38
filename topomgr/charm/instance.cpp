// The one instance of a process, which Charm++'s interface takes for granted.
#include "topomgr/charm/instance.hpp"

#include "topomgr/charm/TopoManager.h"

#include <pthread.h>

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

namespace topomgr::charm {
namespace {
struct Built {
    std::shared_ptr<const Machine> machine;
    std::optional<::TopoManager> object;
    std::map<int, std::vector<int>> pes_on_host;
    std::map<int, CmiSpanningTreeInfo*> tree_of_root;
};

struct Instance {
    std::recursive_mutex mutex;
    Request request;
    Built built;
    std::deque<CmiSpanningTreeInfo> trees;
    /// Counts changes, so that a thread takes the lock only once after each.
    std::atomic<unsigned> generation = 1;
};

Instance& instance() {
    // Never destroyed, as other static objects may ask until the very end.
    static auto* const only = new Instance;
    return *only;
}

// A child must not inherit the lock from a thread that it lacks. It cannot unlock one that its parent locked.
[[maybe_unused]] const int guards_forks =
    pthread_atfork([] { instance().mutex.lock(); }, [] { instance().mutex.unlock(); },
                   [] { std::construct_at(&instance().mutex); });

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
    auto& [mutex, request, built, trees, generation] = instance();
    if (known_generation != generation) {
        const std::lock_guard lock(mutex);
        if (!built.machine) {
            built.machine = std::make_shared<const Machine>(request.pes(), false);
        }
        known_generation = generation;
    }
    return built.machine;
}

Request current_request() {
    const std::lock_guard lock(instance().mutex);
    return instance().request;
}

std::vector<int>& kept_pes_on(int host) {
    const std::lock_guard lock(instance().mutex);
    auto& lists = instance().built.pes_on_host;
    if (!lists.contains(host)) {
        std::vector<int> pes = shared_machine()->job().ranks_on(host);
        std::ranges::sort(pes);
        lists[host] = std::move(pes);
    }
    return lists[host];
}

CmiSpanningTreeInfo& kept_tree(int root, const std::function<CmiSpanningTreeInfo(const Machine&)>& make) {
    const std::lock_guard lock(instance().mutex);
    CmiSpanningTreeInfo*& tree = instance().built.tree_of_root[root];
    if (tree == nullptr) {
        tree = &instance().trees.emplace_back(make(*shared_machine()));
    }
    return *tree;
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
        request.installed_process = my_rank;
    });
}

void TopoManager_setRuntime(const TopoManager_Runtime* runtime) {
    const std::lock_guard lock(instance().mutex);
    if (runtime != nullptr && instance().request.runtime) {
        return;
    }
    change_request(__func__, [&](Request& request) {
        if (runtime != nullptr && (runtime->process_count == nullptr || runtime->own_process == nullptr)) {
            throw InputError("a runtime needs process_count and own_process");
        }
        request.runtime = runtime != nullptr ? std::optional(*runtime) : std::nullopt;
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
        if (instance().request.pe_limit != numpes && !has_them && !instance().request.runtime) {
            change_request(name, [&](Request& request) { request.pe_limit = numpes; });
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
    change_request(__func__, [](Request& request) { request.pe_limit = 0; });
}
