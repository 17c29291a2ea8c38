#include "topomgr/cli/arguments.hpp"

#include "topomgr/cli/command.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <map>

namespace topomgr::cli {
namespace {
CLI::Option* described(CLI::Option* option, const std::string& value_name) {
    return option->type_name(value_name)->required(option->get_positional());
}

void declare_job_options(CLI::App& app, std::map<std::string, std::string>& given) {
    for (const auto& option : job_option_table()) {
        const std::string name(option.name);
        const std::string help(option.help);
        const auto keep = [&given, name](const std::string& value) { given[name] = value; };
        CLI::Option* added = option.value_name.empty()
                                 ? app.add_flag_callback(
                                       "--" + name, [keep] { keep("1"); }, help)
                                 : app.add_option_function<std::string>("--" + name, keep, help)
                                       ->type_name(std::string(option.value_name));
        added->group("The job (each option is also a variable, such as TOPOMGR_MACHINE)");
    }
    app.get_option("--hosts")->excludes("--allocation");
}
} // namespace

void Arguments::flag(const std::string& name, const std::string& help, bool& value) {
    app_->add_flag(name, value, help);
}

void Arguments::text(const std::string& name, const std::string& value_name, const std::string& help,
                     std::string& value) {
    described(app_->add_option(name, value, help), value_name);
}

void Arguments::choice(const std::string& name, const std::vector<std::string>& choices,
                       const std::string& help, std::string& value) {
    described(app_->add_option(name, value, help), "")
        ->transform(CLI::IsMember(choices, CLI::ignore_case))
        ->capture_default_str();
}

void Arguments::list(const std::string& name, const std::string& value_name, const std::string& help,
                     std::vector<std::string>& values) {
    described(app_->add_option(name, values, help), value_name)->allow_extra_args(false);
}

void Arguments::integer(const std::string& name, const std::string& help, std::int64_t& value,
                        std::int64_t low, std::int64_t high) {
    // CLI11's own conversion would read "010" as octal.
    const auto convert = [&value, name, low, high](const std::string& text) {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc{} || end != text.data() + text.size() || value < low || value > high) {
            throw CLI::ValidationError(name, "expected a whole number from " + std::to_string(low) + " to " +
                                                 std::to_string(high) + ", found '" + text + "'");
        }
    };
    described(app_->add_option_function<std::string>(name, convert, help), "N");
}

void Arguments::real(const std::string& name, const std::string& help, double& value) {
    described(app_->add_option(name, value, help), "X")->check(CLI::NonNegativeNumber.description(""));
}

void Arguments::program(std::vector<std::string>& words) {
    program_ = &words;
    app_->footer("The program and its arguments follow the options, after --.");
}

int parse_and_run(int argc, char** argv) {
    CLI::App app("Where is this rank, how far is it from that one, and where should each task go?",
                 "topomgr");
    app.set_version_flag("--version", "topomgr " TOPOMGR_VERSION);
    app.require_subcommand(1);
    app.failure_message([](const CLI::App*, const CLI::Error& error) {
        return std::string("topomgr: ") + error.what() + " (see --help)\n";
    });

    Context context{JobOptions::from_environment()};
    std::map<std::string, std::string> given;
    Command* chosen = nullptr;
    std::vector<std::string>* program = nullptr;
    std::sort(commands().begin(), commands().end(),
              [](const auto& a, const auto& b) { return a.order < b.order; });
    for (const CommandEntry& entry : commands()) {
        CLI::App& subcommand = *app.add_subcommand(std::string(entry.name), std::string(entry.summary));
        if (argc > 1 && entry.name == argv[1]) {
            chosen = entry.command.get();
            Arguments arguments(subcommand);
            chosen->declare(arguments);
            program = arguments.program_words();
            arguments.flag("--json", "Print the result as JSON", context.json);
            declare_job_options(subcommand, given);
        }
    }
    // A program's words never reach CLI11, which would split "[a,b]" and take "--help" for its own.
    char** const end = argv + argc;
    char** const dashes = program == nullptr ? end : std::find(argv, end, std::string_view("--"));
    try {
        app.parse(static_cast<int>(dashes - argv), argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (chosen == nullptr) {
        throw UsageError("the command must be the first word");
    }
    if (program != nullptr) {
        if (end - dashes < 2) {
            throw UsageError("name the program after --, as in: topomgr " + std::string(argv[1]) +
                             " -- ./app");
        }
        program->assign(dashes + 1, end);
    }
    for (const auto& [name, value] : given) {
        context.job.set(name, value);
    }
    return chosen->run(context);
}
} // namespace topomgr::cli
