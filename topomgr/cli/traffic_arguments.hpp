#pragma once
#include "topomgr/cli/arguments.hpp"
#include "topomgr/task_graph.hpp"

namespace topomgr::cli {
/// The options that say who talks to whom.
class TrafficArguments {
public:
    void declare(Arguments& arguments);
    [[nodiscard]] bool given() const { return !graph_.empty() || !stencil_.empty(); }
    /// A UsageError unless exactly one of --graph and --stencil was given.
    [[nodiscard]] TaskGraph load() const;

private:
    std::string graph_;
    std::string graph_format_;
    std::string stencil_;
    std::string loads_;
    std::string coordinates_;
    std::int64_t tasks_ = 0;
};
} // namespace topomgr::cli
