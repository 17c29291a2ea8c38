#include "topomgr/pmix/detail/client.hpp"

#include "topomgr/error.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <sstream>

namespace topomgr::pmix {
namespace {
void require_success(const char* call, pmix_status_t status) {
    if (status != PMIX_SUCCESS) {
        throw Error(std::string(call) + " failed: " + PMIx_Error_string(status));
    }
}

template <class Value>
std::unique_ptr<Value, decltype(&std::free)> freed(Value* memory) {
    return {memory, &std::free};
}

auto value_of(const pmix_proc_t& owner, const std::string& key, pmix_data_type_t type) {
    pmix_value_t* found = nullptr;
    require_success("PMIx_Get", PMIx_Get(&owner, key.c_str(), nullptr, 0, &found));
    auto value = freed(found);
    if (value->type != type) {
        throw Error("PMIx_Get gave an unexpected type for " + key);
    }
    return value;
}

pmix_proc_t initialise() {
    // Without a server, PMIx would make each process a job of its own.
    if (PMIx_Initialized() == 0 && std::getenv("PMIX_NAMESPACE") == nullptr) {
        throw Error(
            "no launcher offers PMIx here; start the program with mpirun, prterun or srun --mpi=pmix");
    }
    pmix_proc_t self{};
    require_success("PMIx_Init", PMIx_Init(&self, nullptr, 0));
    static const pid_t initialiser = getpid();
    std::atexit([] {
        if (getpid() == initialiser) {
            PMIx_Finalize(nullptr, 0);
        }
    });
    return self;
}

std::atomic<int> start_ups = 0;
} // namespace

Client::Client() : key_prefix_("topomgr." + std::to_string(start_ups++) + '.') {
    static const pmix_proc_t self = initialise();
    self_ = self;
}

pmix_proc_t Client::process(pmix_rank_t rank) const {
    pmix_proc_t other = self_;
    other.rank = rank;
    return other;
}

int Client::job_size() const {
    return static_cast<int>(value_of(process(PMIX_RANK_WILDCARD), PMIX_JOB_SIZE, PMIX_UINT32)->data.uint32);
}

std::vector<int> Client::ranks_on_node() const {
    const auto peers = value_of(process(PMIX_RANK_WILDCARD), PMIX_LOCAL_PEERS, PMIX_STRING);
    std::istringstream list(freed(peers->data.string).get());
    std::vector<int> ranks;
    for (int peer = 0; list >> peer; list.ignore()) {
        ranks.push_back(peer);
    }
    std::ranges::sort(ranks);
    return ranks;
}

void Client::put(pmix_scope_t scope, const std::string& key, const std::string& bytes) const {
    // One more byte, so that no value is empty.
    std::string padded = bytes + '.';
    pmix_value_t value{};
    value.type = PMIX_BYTE_OBJECT;
    value.data.bo = {padded.data(), padded.size()};
    require_success("PMIx_Put", PMIx_Put(scope, (key_prefix_ + key).c_str(), &value));
    require_success("PMIx_Commit", PMIx_Commit());
}

std::string Client::get(int rank, const std::string& key) const {
    const auto value = value_of(process(rank), key_prefix_ + key, PMIX_BYTE_OBJECT);
    return {freed(value->data.bo.bytes).get(), std::max<std::size_t>(value->data.bo.size, 1) - 1};
}

void Client::fence(bool collects) const {
    const pmix_proc_t all = process(PMIX_RANK_WILDCARD);
    pmix_info_t option{};
    require_success("PMIx_Info_load", PMIx_Info_load(&option, PMIX_COLLECT_DATA, &collects, PMIX_BOOL));
    require_success("PMIx_Fence", PMIx_Fence(&all, 1, &option, 1));
}
} // namespace topomgr::pmix
