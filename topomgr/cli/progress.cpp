#include "topomgr/cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <memory>

namespace topomgr::cli {
namespace {
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

class ProgressLine {
public:
    ~ProgressLine() {
        if (shown_) {
            std::fputs("\r\033[K", stderr);
        }
    }

    void show(std::string_view phase, double done) {
        const Clock::time_point now = Clock::now();
        if (now >= next_) {
            fmt::print(stderr, "\r\033[K{} {:3.0f}%  {} s", phase, 100 * done, (now - start_) / 1s);
            next_ = now + 100ms;
            shown_ = true;
        }
    }

private:
    Clock::time_point start_ = Clock::now();
    Clock::time_point next_ = start_ + 1s;
    bool shown_ = false;
};
} // namespace

MapOptions search_with_progress(const Settings& settings) {
    MapOptions options = search_options(settings);
    if (isatty(STDERR_FILENO) != 0) {
        options.progress = [line = std::make_shared<ProgressLine>()](std::string_view phase, double done) {
            line->show(phase, done);
        };
    }
    return options;
}
} // namespace topomgr::cli
