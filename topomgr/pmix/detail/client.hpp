#pragma once
#include <pmix.h>

#include <string>
#include <vector>

namespace topomgr::pmix {
/// The first one initialises PMIx until the process exits, as PMIx 4 loses its job when it is initialised
/// anew. PMIx counts its users, so the program's own use goes on. A failure of PMIx is an Error.
class Client {
public:
    Client();

    [[nodiscard]] int rank() const { return static_cast<int>(self_.rank); }
    [[nodiscard]] int job_size() const;
    /// Ascending.
    [[nodiscard]] std::vector<int> ranks_on_node() const;

    /// Others in the scope can get it after the next fence.
    void put(pmix_scope_t scope, const std::string& key, const std::string& bytes) const;
    [[nodiscard]] std::string get(int rank, const std::string& key) const;
    /// Collective on the whole job. Only one that `collects` brings other nodes' data here.
    void fence(bool collects) const;

private:
    [[nodiscard]] pmix_proc_t process(pmix_rank_t rank) const;

    pmix_proc_t self_{};
    /// Differs between the clients of a process, and agrees among the processes.
    std::string key_prefix_;
};
} // namespace topomgr::pmix
