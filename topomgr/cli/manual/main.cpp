// topomgr-write-manual TEMPLATE OUTPUT: fills in the template's @NAME@ marks.
#include "topomgr/cli/manual/parts.hpp"
#include "topomgr/cli/output.hpp"
#include "topomgr/io/text/output_file.hpp"

#include <fstream>
#include <sstream>

namespace topomgr::cli {
std::string replace_all(std::string text, std::string_view old, std::string_view replacement) {
    for (auto at = text.find(old); at != text.npos; at = text.find(old, at + replacement.size())) {
        text.replace(at, old.size(), replacement);
    }
    return text;
}

namespace {
std::string filled_in(std::string text) {
    for (const auto& [mark, part] : {std::pair{"@VERSION@", std::string(TOPOMGR_VERSION)},
                                     {"@MAN_COMMANDS@\n", man_commands()},
                                     {"@MAN_SHARED_OPTIONS@\n", man_shared_options()},
                                     {"@MAN_JOB_VARIABLES@\n", man_job_variables()},
                                     {"@BASH_COMMANDS@\n", bash_commands()},
                                     {"@ZSH_COMMANDS@\n", zsh_commands()},
                                     {"@FISH_COMMANDS@\n", fish_commands()}}) {
        text = replace_all(std::move(text), mark, part);
    }
    return text;
}
} // namespace
} // namespace topomgr::cli

int main(int argc, char** argv) {
    try {
        std::ostringstream text;
        if (argc != 3 || !(text << std::ifstream(argv[1]).rdbuf())) {
            throw std::runtime_error("expected a template that can be read, and the file to write");
        }
        std::filesystem::create_directories(std::filesystem::absolute(argv[2]).parent_path());
        topomgr::write_file_atomically(argv[2], topomgr::cli::filled_in(text.str()));
        return 0;
    } catch (const std::exception& error) {
        topomgr::cli::print_error(error);
        return 1;
    }
}
