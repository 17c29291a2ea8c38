#pragma once
#include "topomgr/cli/arguments.hpp"
#include "topomgr/mapper.hpp"

namespace topomgr::cli {
/// The options that steer the mapper.
class MapArguments {
public:
    void declare(Arguments& arguments);
    /// With a progress display if standard error is a terminal.
    [[nodiscard]] MapOptions options() const;

private:
    std::string effort_ = "default";
    std::string objective_ = "hops";
    std::string mapper_ = "auto";
    std::int64_t threads_ = 0;
    std::int64_t seed_ = 1;
    double imbalance_ = default_imbalance;
    std::vector<std::string> pins_;
    std::int64_t migration_cost_ = 0;
    double time_limit_ = 0;
};
} // namespace topomgr::cli
