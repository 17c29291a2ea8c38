#include "topomgr/cli/command.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace {
int report(const char* message, int status) {
    std::fprintf(stderr, "topomgr: %s\n", message);
    return status;
}
} // namespace

int main(int argc, char** argv) {
    try {
        const int status = topomgr::cli::parse_and_run(argc, argv);
        if (std::fflush(stdout) != 0) {
            throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
        }
        return status;
    } catch (const topomgr::cli::UsageError& error) {
        return report(error.what(), 2);
    } catch (const std::bad_alloc&) {
        return report("out of memory", 1);
    } catch (const std::exception& error) {
        return report(error.what(), 1);
    }
}
