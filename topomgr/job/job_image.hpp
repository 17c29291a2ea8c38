#pragma once
#include "topomgr/queries/job_tables.hpp"
#include "topomgr/support/image.hpp"

namespace topomgr {
/// A job whose tables lie in memory that belongs to someone else, such as a window shared by a node's ranks.
class JobImage {
public:
    /// The job has host names and insides, and a rank in every slot in the launcher's order.
    static std::string write(const TopoManager& job);

    /// `bytes` is aligned to 8, and stays valid until detach() or until every job() is gone. Those hold on to
    /// `owner`, which may be null.
    JobImage(std::string_view bytes, std::shared_ptr<const void> owner);

    [[nodiscard]] std::vector<std::string> hosts() const;
    /// Throws if the network differs from the writer's in its axes, or in how it numbers `first_hosts`.
    void require_same_network(const Network& network, std::span<const std::string> first_hosts) const;
    [[nodiscard]] TopoManager job(std::shared_ptr<const Network> network) const;
    /// Points the tables of every job() at a private copy of the bytes.
    void detach();

private:
    void read_tables(ImageReader& reader);
    [[nodiscard]] Allocation allocation() const;

    std::string_view bytes_;
    std::shared_ptr<Allocation::Slots> slots_ = std::make_shared<Allocation::Slots>();
    std::shared_ptr<Allocation::Insides> insides_ = std::make_shared<Allocation::Insides>();
    std::shared_ptr<Allocation::HostNames> host_names_ = std::make_shared<Allocation::HostNames>();
    std::shared_ptr<TopoManager::Tables> tables_ = std::make_shared<TopoManager::Tables>();
};

std::string bindings_to_image(const std::vector<Binding>& bindings);
std::vector<Binding> bindings_from_image(std::string_view bytes);
} // namespace topomgr
