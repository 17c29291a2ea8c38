#include "topomgr/cli/destination.hpp"

#include "topomgr/cli/held_signals.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/io/text/output_file.hpp"

#include <optional>

namespace topomgr::cli {
namespace {
/// Each path and its content.
std::vector<std::pair<std::string, std::string>>& waiting_files() {
    static std::vector<std::pair<std::string, std::string>> files;
    return files;
}
} // namespace

void Destination::declare(Arguments& arguments) {
    arguments.add("-o,--output", "FILE", "Write this file, in one step (default: standard output)",
                  [this](const std::string& word) { choose(not_empty(word)); });
}

void Destination::choose(const std::string& path) {
    if (path != "-") {
        require_writable(path);
        path_ = path;
    }
}

bool Destination::is_regular_file() const {
    std::error_code absent;
    return is_file() && !std::filesystem::is_other(path_, absent) && !path_.starts_with("/dev/std");
}

void Destination::write(std::string content) const {
    if (is_file()) {
        waiting_files().emplace_back(path_, std::move(content));
    } else {
        print_verbatim(content);
    }
}

void finish_output() {
    flush_output();
    for (const auto& [path, content] : waiting_files()) {
        // An interrupt must not leave a draft behind, but it must still end the wait for a pipe's reader.
        std::optional<HeldSignals> held;
        if (std::error_code absent; !std::filesystem::is_other(path, absent)) {
            held.emplace();
        }
        write_file_atomically(path, content);
    }
}
} // namespace topomgr::cli
