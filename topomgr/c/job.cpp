// Errors, options, and making jobs.
#include "topomgr/c/detail/bridge.hpp"
#include "topomgr/job/options.hpp"
#include "topomgr/start_up.hpp"

#include <array>
#include <cstdio>
#include <numeric>

using namespace topomgr;
using namespace topomgr::c;

namespace {
/// Of a fixed size, so that running out of memory can be reported.
thread_local std::array<char, 1024> last_error{};

/// Lengths first, as the callback needs them in advance.
AllGather with_lengths(int size, topomgr_all_gather all_gather, void* context) {
    if (size < 1 || all_gather == nullptr) {
        throw InputError("a start-up needs an all-gather and at least 1 rank");
    }
    return [=](const std::string& mine) {
        const auto gather = [&](const void* own, void* all, const std::vector<int>& sizes) {
            if (const int code = all_gather(own, all, sizes.data(), context); code != 0) {
                throw Error("the all-gather failed with status " + std::to_string(code));
            }
        };
        const int length = static_cast<int>(mine.size());
        std::vector<int> lengths(size);
        gather(&length, lengths.data(), std::vector<int>(size, sizeof length));
        std::string all(std::accumulate(lengths.begin(), lengths.end(), std::size_t{0}), '\0');
        gather(mine.data(), all.data(), lengths);
        std::vector<std::string> texts;
        std::size_t next = 0;
        for (const int each : lengths) {
            texts.push_back(all.substr(next, each));
            next += each;
        }
        return texts;
    };
}
} // namespace

void topomgr_private_set_last_error(const char* message) {
    std::snprintf(last_error.data(), last_error.size(), "%s", message);
}

const char* topomgr_last_error() {
    return last_error.data();
}

topomgr_status topomgr_options_create(topomgr_options** options) {
    return create(options, [] { return topomgr_options{JobOptions::from_environment()}; });
}

topomgr_status topomgr_options_set(topomgr_options* options, const char* name, const char* value) {
    return guarded([&] {
        const Option& option = Settings(option_table(), {}).option(&required(name));
        if (option.describes_job()) {
            required(options).options.set(option.name, &required(value));
        } else {
            required(options).others[option.name] = &required(value);
        }
    });
}

void topomgr_options_free(topomgr_options* options) {
    delete options;
}

topomgr_status topomgr_start_up(int rank, int size, topomgr_all_gather all_gather, void* context,
                                const topomgr_options* options, topomgr_job** job) {
    return create(job, [&] {
        const JobOptions given = options_or_environment(options);
        return topomgr_job{start_up(rank, with_lengths(size, all_gather, context), given), given};
    });
}

topomgr_status topomgr_job_subset(const topomgr_job* job, const int* ranks, int count, topomgr_job** subset) {
    return create(subset, [&] {
        return topomgr_job{required(job).job.subset(array(ranks, count)), job->options};
    });
}

void topomgr_job_free(topomgr_job* job) {
    delete job;
}
