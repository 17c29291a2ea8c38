#pragma once
#include "topomgr/export.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace topomgr {
/// A job's variables. They need not be this process's: a scheduler's plug-in passes those of the job.
class TOPOMGR_API Environment {
public:
    Environment() = default;
    /// From a null-terminated list of "NAME=VALUE".
    explicit Environment(const char* const* entries);
    static Environment of_process();

    /// Tells a variable that is set and empty, which hides all GPUs, from one that is not set.
    [[nodiscard]] std::optional<std::string> find(std::string_view name) const;
    /// Empty if it is not set.
    [[nodiscard]] std::string operator[](std::string_view name) const { return find(name).value_or(""); }
    void set(const std::string& name, std::string value) { values_[name] = std::move(value); }

private:
    std::map<std::string, std::string, std::less<>> values_;
};

std::string this_host_name();
} // namespace topomgr
