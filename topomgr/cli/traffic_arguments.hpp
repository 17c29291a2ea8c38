#pragma once
#include "topomgr/cli/arguments.hpp"
#include "topomgr/pattern.hpp"

namespace topomgr::cli {
/// The options that say who talks to whom.
class TrafficArguments {
public:
    void declare(Arguments& arguments);
    /// Whether any of these options was.
    [[nodiscard]] bool given() const;
    /// A UsageError unless exactly one of --graph, --stencil and --pattern was given.
    [[nodiscard]] Pattern load() const;

private:
    std::string graph_;
    std::string graph_format_;
    std::string stencil_;
    std::string pattern_;
    std::string loads_;
    std::string coordinates_;
    int tasks_ = 0;
};
} // namespace topomgr::cli
