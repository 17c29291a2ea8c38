// The only file that includes CLI11, which is slow to compile.
#include "topomgr/cli/parser.hpp"

#include <CLI/CLI.hpp>

namespace topomgr::cli {
namespace {
void declare(CLI::App& app, const Argument& argument) {
    CLI::Option* option = argument.value_name.empty()
                              ? app.add_flag(argument.names())->disable_flag_override()
                              : app.add_option(argument.names())->required(argument.is_positional());
    if (argument.repeats) {
        option->take_all();
    }
    option->each([&argument](const std::string& word) {
        try {
            argument.store(word);
        } catch (const InputError& error) {
            throw UsageError(argument.name + ": " + error.what());
        }
    });
}

/// Launchers' spellings of two of our options. CLI11 would read "-np" as "-n p".
void refuse_launchers_spellings(const CLI::App& app, std::span<const std::string> words) {
    for (const auto& [theirs, ours] : {std::pair{"-np", "-n"}, {"--hostfile", "--allocation"}}) {
        const auto word = std::ranges::find(words, theirs);
        const bool is_passed_on =
            word != words.begin() && word != words.end() && word[-1] == "--launcher-arg";
        if (word != words.end() && !is_passed_on && app.get_option_no_throw(ours) != nullptr) {
            throw UsageError(std::string("there is no option ") + theirs + "; use " + ours);
        }
    }
}
} // namespace

bool parse(const Arguments& arguments, std::span<const std::string> words) {
    CLI::App app;
    for (const Argument& argument : arguments.all()) {
        declare(app, argument);
    }
    app.get_option("--hosts")->excludes("--allocation");
    // A program's words never reach CLI11, which would split "[a,b]" and take "--help" for its own.
    std::vector<std::string>* const program = arguments.program_words();
    const auto dashes = program == nullptr ? words.end() : std::ranges::find(words, "--");
    refuse_launchers_spellings(app, {words.begin(), dashes});
    try {
        app.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), words.rend()));
    } catch (const CLI::CallForHelp&) {
        return false;
    } catch (const CLI::ExtrasError&) {
        const std::string first = app.remaining().front();
        throw UsageError(first.starts_with('-') ? "there is no option " + first
                         : program != nullptr   ? "the program goes after --, as in: -- " + first
                                                : "did not expect '" + first + "'");
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    if (program != nullptr) {
        if (words.end() - dashes < 2) {
            throw UsageError("name the program after --, as in: -- ./app");
        }
        program->assign(dashes + 1, words.end());
    }
    return true;
}
} // namespace topomgr::cli
