#include "platforms/infiniband/infiniband.hpp"
#include "platforms/infiniband/subnet.hpp"
#include "platforms/words.hpp"

namespace topomgr {
namespace {
using Table = std::vector<std::uint8_t>;

std::uint64_t guid_in_title(const LineReader& lines) {
    std::string_view rest = lines.line();
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
        if (const auto guid = word == "guid" ? parse_hex(take_word(rest)) : std::nullopt) {
            return *guid;
        }
    }
    lines.fail("this table's title lacks its switch's GUID");
}

void read_tables(const TextFile& file, const std::unordered_map<std::uint64_t, Table*>& table_of_guid) {
    Table* table = nullptr;
    for (LineReader lines(file); lines.next();) {
        std::string_view rest = lines.line();
        const std::string_view word = take_word(rest);
        if (word == "Unicast") {
            const auto found = table_of_guid.find(guid_in_title(lines));
            table = found == table_of_guid.end() ? nullptr : found->second;
        } else if (word == "Multicast") {
            table = nullptr;
        } else if (table != nullptr && word.starts_with("0x")) {
            const auto lid = parse_hex(word);
            if (!lid || *lid > Subnet::last_unicast_lid) {
                lines.fail("expected a unicast LID, found {}", quoted(word));
            }
            table->resize(std::max<std::size_t>(table->size(), *lid + 1), Wiring::no_port);
            (*table)[*lid] =
                static_cast<std::uint8_t>(lines.whole_number(take_word(rest), "a port", 0, Wiring::no_port));
        }
    }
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
        read_tables(TextFile(file), table_of_guid);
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
