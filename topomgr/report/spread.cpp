#include "topomgr/report/spread.hpp"

#include <map>

namespace topomgr::report {
namespace {
/// Two pixels each on a phone.
constexpr int most_cells_along_a_side = 128;
/// About a tenth of a second. Beyond that, a sample of the senders stands for all.
constexpr std::size_t most_pairs_of_hosts = std::size_t{1} << 24;
} // namespace

struct Spread::Sums {
    std::vector<double> by_cell;
    std::vector<double> by_hops = {};
    bool is_sampled = false;
};

Spread::Spread(const Seating& seating, const Mapping& placement)
    : seating_(seating), seats_(seating.seats_of(placement)),
      metric_(seating.allocation.network().compile_metric(seating.id_of_host)),
      seats_per_cell_((static_cast<int>(seating.slot_of_seat.size()) - 1) / most_cells_along_a_side + 1),
      cells_((static_cast<int>(seating.slot_of_seat.size()) - 1) / seats_per_cell_ + 1) {}

void Spread::add_by_hops(int from_host, int to_host, double bytes, Sums& sums) const {
    const std::size_t hops =
        from_host == to_host
            ? 0
            : std::visit([&](const auto& distance) -> int { return distance(from_host, to_host); }, metric_);
    if (hops >= sums.by_hops.size()) {
        sums.by_hops.resize(hops + 1);
    }
    sums.by_hops[hops] += bytes;
}

void Spread::add_pair(int from, int to, double bytes, Sums& sums) const {
    sums.by_cell[seats_[from] / seats_per_cell_ * cells_ + seats_[to] / seats_per_cell_] += bytes;
    add_by_hops(seating_.host_of_seat[seats_[from]], seating_.host_of_seat[seats_[to]], bytes, sums);
}

void Spread::add_group(const std::vector<std::int32_t>& ranks, double bytes, int groups, Sums& sums) const {
    std::map<int, double> in_cell;
    std::map<int, double> on_host;
    for (const int rank : ranks) {
        ++in_cell[seats_[rank] / seats_per_cell_];
        ++on_host[seating_.host_of_seat[seats_[rank]]];
    }
    for (const auto& [from, senders] : in_cell) {
        for (const auto& [to, receivers] : in_cell) {
            sums.by_cell[from * cells_ + to] += senders * (receivers - (from == to ? 1 : 0)) * bytes;
        }
    }
    const std::vector<std::pair<int, double>> hosts(on_host.begin(), on_host.end());
    const std::size_t step = hosts.size() * hosts.size() * groups / most_pairs_of_hosts + 1;
    sums.is_sampled |= step > 1;
    for (std::size_t first = 0; first < hosts.size(); first += step) {
        double senders = 0;
        for (std::size_t index = first; index < std::min(first + step, hosts.size()); ++index) {
            senders += hosts[index].second;
        }
        const int from = hosts[first].first;
        for (const auto& [to, receivers] : hosts) {
            add_by_hops(from, to, senders * (receivers - (from == to ? 1 : 0)) * bytes, sums);
        }
    }
}

Json Spread::describe(const Timeline& timeline, double repeats, Packet& packet) const {
    Sums sums{std::vector<double>(std::size_t(cells_) * cells_)};
    for (const Timeline::Entry& entry : timeline.entries) {
        const Messages& messages = entry.messages;
        const double scale = messages.unit_bytes * entry.repeats * repeats;
        messages.for_each_send([&](int from, int to, std::int64_t bytes, std::int64_t /*count*/) {
            add_pair(from, to, scale * static_cast<double>(bytes), sums);
        });
        for (int group = 0; messages.round.to_each > 0 && group < messages.groups.count(); ++group) {
            add_group(messages.groups.members(group), scale * static_cast<double>(messages.round.to_each),
                      messages.groups.count(), sums);
        }
    }
    return {{"byHops", sums.by_hops},
            {"isSampled", sums.is_sampled},
            {"cells", cells_},
            {"seatsPerCell", seats_per_cell_},
            {"matrix", packet.column(sums.by_cell, whole)}};
}
} // namespace topomgr::report
