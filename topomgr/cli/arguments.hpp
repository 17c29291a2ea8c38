#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace topomgr::cli {
/// Declares one command's options. A name without dashes is a required positional argument. Each value is
/// left alone unless its option is given. This keeps CLI11, which is slow to compile, in one file.
class Arguments {
public:
    explicit Arguments(CLI::App& app) : app_(&app) {}

    void flag(const std::string& name, const std::string& help, bool& value);
    void text(const std::string& name, const std::string& value_name, const std::string& help,
              std::string& value);
    void choice(const std::string& name, const std::vector<std::string>& choices, const std::string& help,
                std::string& value);
    /// An option that may be repeated, with one value each time.
    void list(const std::string& name, const std::string& value_name, const std::string& help,
              std::vector<std::string>& values);
    void integer(const std::string& name, const std::string& help, std::int64_t& value, std::int64_t low = 0,
                 std::int64_t high = INT32_MAX);
    /// A number that is not negative.
    void real(const std::string& name, const std::string& help, double& value);
    /// A program and its arguments, after "--".
    void program(std::vector<std::string>& words);
    /// Where they go; null unless program() was called.
    [[nodiscard]] std::vector<std::string>* program_words() const { return program_; }

private:
    CLI::App* app_;
    std::vector<std::string>* program_ = nullptr;
};

/// Parses the command line and runs the command that it names. Returns the exit status.
int parse_and_run(int argc, char** argv);
} // namespace topomgr::cli
