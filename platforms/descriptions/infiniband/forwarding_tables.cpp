#include "platforms/descriptions/infiniband/infiniband.hpp"
#include "platforms/descriptions/infiniband/subnet.hpp"
#include "topomgr/support/hexadecimal.hpp"
#include "topomgr/support/plural.hpp"
#include "topomgr/support/words.hpp"

namespace topomgr {
namespace {
using Table = std::vector<std::uint8_t>;

std::uint64_t guid_in_title(const LineReader& lines) {
    std::string_view rest = lines.line();
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
        if (const auto guid =
                same_word(word, "guid") ? to_hexadecimal<std::uint64_t>(take_word(rest)) : std::nullopt) {
            return *guid;
        }
    }
    lines.fail("this table's title lacks its switch's GUID");
}

/// "0x0004 022 : ...". The table is null for a switch of another machine.
void read_entry(const LineReader& lines, Table* table) {
    std::string_view rest = lines.line();
    const std::string_view word = take_word(rest);
    const auto lid = to_hexadecimal<std::uint64_t>(word);
    if (!lid || *lid > Subnet::last_unicast_lid) {
        lines.fail("expected a unicast LID, found {}", quoted(word));
    }
    const std::int64_t port = lines.whole_number(take_word(rest), "a port", 0, Wiring::no_port);
    if (table != nullptr) {
        table->resize(std::max<std::size_t>(table->size(), *lid + 1), Wiring::no_port);
        (*table)[*lid] = static_cast<std::uint8_t>(port);
    }
}

/// Returns how many tables lack the last line that the tools print, "103 valid lids dumped". They stop early
/// when a switch fails to answer. A table written by hand has neither that line nor column headings.
int read_tables(const TextFile& file, const std::unordered_map<std::uint64_t, Table*>& table_of_guid) {
    Table* table = nullptr;
    bool has_footers = false;
    bool in_table = false;
    bool in_multicast = false;
    std::int64_t entries = 0;
    LineReader lines(file);
    int unfinished = 0;
    const auto lacks_footer = [&] { return in_table && has_footers; };
    while (lines.next()) {
        std::string_view rest = lines.line();
        const std::string_view word = take_word(rest);
        if (!in_multicast && same_word(word.substr(0, 2), "0x")) {
            if (!in_table) {
                lines.fail("this entry is below no title such as 'Unicast lids ... guid 0x...'");
            }
            ++entries;
            read_entry(lines, table);
        } else if (same_word(word, "Unicast") || same_word(word, "Multicast")) {
            unfinished += lacks_footer() ? 1 : 0;
            in_table = same_word(word, "Unicast");
            in_multicast = !in_table;
            const auto found = in_table ? table_of_guid.find(guid_in_title(lines)) : table_of_guid.end();
            table = found == table_of_guid.end() ? nullptr : found->second;
            entries = 0;
        } else if (in_table && same_word(word, "Lid")) {
            has_footers = true;
        } else if (const auto count = to_integer(word);
                   in_table && count && lower_case(rest).find("dumped") != rest.npos) {
            // OpenSM's line has no "valid", and gives the highest LID instead.
            if (same_word(take_word(rest), "valid") && *count != entries) {
                lines.fail("this table has {} entries, and not {}", entries, *count);
            }
            has_footers = true;
            in_table = false;
        }
    }
    if (lacks_footer() && !file.text().ends_with('\n')) {
        lines.fail("the file ends inside a table; is it cut short?");
    }
    return unfinished + (lacks_footer() ? 1 : 0);
}
} // namespace

void read_forwarding_tables(const std::filesystem::path& path, Wiring& wiring) {
    std::unordered_map<std::uint64_t, Table*> table_of_guid;
    for (Wiring::Switch& each : wiring.switches) {
        each.forwarding.clear();
        table_of_guid.emplace(each.guid, &each.forwarding);
    }
    std::vector<std::filesystem::path> files{path};
    if (std::error_code error; std::filesystem::is_directory(path, error)) {
        files.clear();
        for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
            if (entry.is_regular_file(error) && !entry.path().filename().string().starts_with('.')) {
                files.push_back(entry.path());
            }
        }
        std::sort(files.begin(), files.end());
    }
    for (const std::filesystem::path& file : files) {
        if (const int unfinished = read_tables(TextFile(file), table_of_guid); unfinished > 0) {
            wiring.assumptions.push_back(
                fmt::format("{} has {} without an end, so some routes may be missing",
                            quoted(file.filename().string()), counted(unfinished, "forwarding table")));
        }
    }
    const std::int64_t tables =
        std::ranges::count_if(wiring.switches, [](const auto& each) { return !each.forwarding.empty(); });
    if (tables == 0) {
        fail("{}: no forwarding table here is for a switch of this machine; expected the output of ibroute "
             "or dump_fts",
             path.string());
    }
    std::erase_if(wiring.facts, [](const Fact& fact) { return fact.name == "forwarding_tables"; });
    wiring.facts.push_back({"forwarding_tables", tables});
}
} // namespace topomgr
