#pragma once
#include <array>
#include <charconv>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

/// The words of a recording, which the recorder writes and the library reads. docs/formats.md has its rows.
namespace topomgr::recording_format {
inline constexpr std::string_view name = "topomgr-recording";
inline constexpr int version = 1;
inline constexpr std::string_view extension = ".traffic";
/// Phases are numbered from 1 to this.
inline constexpr int last_phase = 63;

/// The first two are between a rank and a peer, and the others are over a group.
enum class Act : std::uint8_t {
    send,
    fetch,
    allreduce,
    allgather,
    reduce_scatter,
    alltoall,
    broadcast,
    reduce
};
inline constexpr std::array<std::string_view, 8> act_names{
    "send", "fetch", "allreduce", "allgather", "reduce-scatter", "alltoall", "broadcast", "reduce"};

/// Why a rank wrote its part. Only a finished one is whole.
enum class Ending : std::uint8_t { finished, signalled, aborted, exited, starved };
inline constexpr std::array<std::string_view, 5> ending_names{"finished", "signalled", "aborted", "exited",
                                                              "starved"};

inline constexpr const char* folder_variable = "TOPOMGR_TRAFFIC";
inline constexpr const char* window_variable = "TOPOMGR_TRAFFIC_WINDOW";

/// Seconds since MPI started.
struct Window {
    double from = 0;
    double until = std::numeric_limits<double>::infinity();
};

/// From "FROM:UNTIL", where either may be left out. Empty unless that is a span of time.
inline std::optional<Window> parse_window(std::string_view text) {
    const auto read = [](std::string_view number, double& seconds) {
        const char* const end = number.data() + number.size();
        return number.empty() || std::from_chars(number.data(), end, seconds).ptr == end;
    };
    Window window;
    const std::size_t colon = text.find(':');
    const bool is_read = colon != text.npos && read(text.substr(0, colon), window.from) &&
                         read(text.substr(colon + 1), window.until);
    return is_read && window.from >= 0 && window.from < window.until ? std::optional(window) : std::nullopt;
}
} // namespace topomgr::recording_format
