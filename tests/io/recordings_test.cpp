// Recordings, NCCL's logs and OTF2 traces, written by hand, with their traffic worked out on paper.
#include "tests/helpers/graph_text.hpp"
#include "tests/helpers/support.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/traffic/phase.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#ifdef TOPOMGR_HAS_OTF2
#include <otf2/otf2.h>
#endif

namespace topomgr::test {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;

/// A line for each phase, and then for each gap.
std::vector<std::string> summary_of(const std::filesystem::path& path) {
    std::vector<std::string> lines, gaps;
    TableOptions options;
    options.on_inference = [&](const std::string& gap) { gaps.push_back(gap); };
    const Pattern traffic = read_traffic(path, "", options);
    for (const Phase& phase : traffic.phases()) {
        const auto* call = std::get_if<Collective>(&phase.work);
        lines.push_back(call == nullptr
                            ? graph_text(std::get<TaskGraph>(phase.work))
                            : fmt::format("{} x {} of {} by {}: {}", phase.repeats, phase.name, call->bytes,
                                          call->groups.size, fmt::join(*call->groups.listed, " ")));
    }
    if (const RecordedRun* run = traffic.run()) {
        lines.push_back(fmt::format("{:g} s, {:g} computing", run->seconds, run->computing_seconds));
    }
    lines.insert(lines.end(), gaps.begin(), gaps.end());
    return lines;
}

std::vector<std::string> summary_of_text(const std::string& text) {
    return summary_of(ScratchFolder().write("input", text));
}

std::string part(int rank, const std::string& rows, const char* ending = "finished") {
    return fmt::format("topomgr-recording 1 {} 4 {} mpich\n{}end {}\n", rank, 100 + rank, rows, ending);
}

TEST(Recording, GroupsThatMakeTheSameCallsRunSideBySide) {
    std::string text;
    for (int rank = 0; rank < 4; ++rank) {
        // Rows and columns of a 2 x 2 grid, with the columns upside down.
        text += part(rank, fmt::format("time 1 2000000000 {}00000000\nmember {} {}\nmember {} {}\n"
                                       "allreduce 1 {} 3 3000\nallreduce 1 {} 3 3000\n",
                                       5 + rank, 10 + rank / 2, rank % 2, 20 + rank % 2, 1 - rank / 2,
                                       10 + rank / 2, 20 + rank % 2));
    }
    EXPECT_THAT(summary_of_text(text),
                ElementsAre("3 x allreduce of 1000 by 2: 0 1 2 3", "3 x allreduce of 1000 by 2: 2 0 3 1",
                            "2 s, 1.5 computing"));
}

TEST(Recording, ABroadcastGoesDownATreeFromItsRoot) {
    const std::string text = part(0, "member 7 0\n") + part(1, "member 7 1\nbroadcast 1 7 2 200\n") +
                             part(2, "member 7 2\n") + part(3, "member 7 3\n");
    EXPECT_EQ(summary_of_text(text)[0], "4: 1>2=200 1>3=200 3>0=200");
}

TEST(Recording, SaysWhichRanksArePartialOrAbsent) {
    const std::string cut_short = "topomgr-recording 1 3 4 103 mpich\nsend 1 0 1 5\n";
    const std::string text = part(0, "send 1 1 1 5\n", "signalled") + part(1, "fetch 1 2 2 7\n", "exited") +
                             part(0, "send 1 1 2 10\n") + cut_short;
    EXPECT_THAT(summary_of_text(text),
                ElementsAre("4: 0>1=10 2>1=7", "0 s, 0 computing", HasSubstr("2 ranks (2, 3) left nothing"),
                            HasSubstr("an exit before MPI_Finalize ended rank 1")));
}

TEST(Recording, RefusesWhatItCannotTrust) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"topomgr-recording 2 x\nend finished\n", "input:1: this recording has version 2"},
        {part(0, "") + "topomgr-recording 1 0 4 99 mpich\nend finished\n",
         "input:3: this part is of another run"},
        {part(0, "send 1 4 1 5\n"), "input:2: "},
        {part(0, "send 1 1 5\n"), "input:2: expected 5 fields"},
        {part(0, "scan 1 1 1 5\n"), "input:2: expected one of send"},
        {part(0, "alltoall 1 9 1 5\n"), "the group 9 has calls but no members"},
        {part(0, "send 1 1 1 9000000000000000000\nsend 1 1 1 9000000000000000000\n"),
         "input:3: the total traffic"},
        {"topomgr-recording 1 0 100000000 1 mpich\nend finished\n", "only 1 of 100000000 ranks"},
        {"topomgr-recording 1 0 4 100 mpich\n", "no rank wrote a whole part"}};
    for (const auto& row : cases) {
        EXPECT_THAT([&] { return summary_of_text(row.first); }, Refuses(row.second));
    }
}

/// Four processes whose numbers run against their ranks, each with a world and a half that is split from it.
std::string nccl_log(int processes = 4) {
    std::string text = "Epoch 0\n";
    for (int rank = 0; rank < processes; ++rank) {
        const std::string start =
            fmt::format("[default{}]:gpu{}:{}:7 [{}] NCCL INFO ", rank, rank / 2, 900 - rank, rank % 2);
        const auto call = [&](const char* name, int count, int type, int root, const char* comm) {
            text += fmt::format(
                "{}{}: opCount 0 sendbuff 0x1 recvbuff (nil) count {} datatype {} op 0 root {} comm {} "
                "[nranks=2] stream 0x2\n",
                start, name, count, type, root, comm);
        };
        text += fmt::format("{}ncclCommInitRank comm 0xa rank {} nranks 4 cudaDev {} nvmlDev 0 busId 5 "
                            "commId 0xf1 - Init COMPLETE\n",
                            start, rank, rank % 2);
        text += fmt::format(
            "{}ncclCommSplit comm 0xb rank {} nranks 2 cudaDev {} nvmlDev 0 busId 5 parent 0xa childCount 1 "
            "color {} key 0 - Init COMPLETE\n",
            start, 1 - rank / 2, rank % 2, rank % 2);
        call("AllReduce", 1000, 7, 0, "0xa");
        call("AllReduce", 1000, 7, 0, "0xa");
        call("AllGather", 10, 9, 0, "0xb");
        call(rank < 2 ? "Send" : "Recv", 3, 4, rank / 2, "0xb");
    }
    return text;
}

TEST(NcclLog, GivesCollectivesInTheirGroupsAndSends) {
    EXPECT_THAT(summary_of_text(nccl_log()),
                ElementsAre("4: 0>2=24 1>3=24", "2 x allreduce of 4000 by 4: 0 1 2 3",
                            "1 x allgather of 40 by 2: 2 0 3 1"));
}

TEST(NcclLog, NamesWhatIsMissing) {
    const std::string log = nccl_log();
    EXPECT_THAT([] { return summary_of_text(nccl_log(3)); }, Refuses("only 3 of the 4 ranks"));
    EXPECT_THAT([&] { return summary_of_text(log.substr(0, log.find("AllReduce"))); },
                Refuses("NCCL_DEBUG_SUBSYS=INIT,COLL"));
    EXPECT_THAT([&] { return summary_of_text(log.substr(log.rfind('\n', log.find("AllReduce")))); },
                Refuses("input:2: no line says that 'gpu0:900' made the communicator '0xa'"));
}

#ifdef TOPOMGR_HAS_OTF2
/// Three ranks, with Score-P's sizes. Communicator 1 has them backwards. Rank r is in MPI for r + 1 of 10
/// ticks.
void write_trace(const std::filesystem::path& folder, const char* region_name = "") {
    OTF2_Archive* archive = OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, 1 << 20, 1 << 22,
                                              OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_FlushCallbacks flush{[](auto...) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
    OTF2_Archive_SetFlushCallbacks(archive, &flush, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    const std::array<std::uint64_t, 3> locations{50, 40, 60}, forwards{0, 1, 2}, backwards{2, 1, 0};
    for (std::uint32_t rank = 0; rank < 3; ++rank) {
        OTF2_EvtWriter* events = OTF2_Archive_GetEvtWriter(archive, locations[rank]);
        OTF2_EvtWriter_Enter(events, nullptr, 0, 0);
        OTF2_EvtWriter_Enter(events, nullptr, 1, 1);
        if (rank == 0) {
            OTF2_EvtWriter_MpiSend(events, nullptr, 1, 0, 1, 0, 100);
            OTF2_EvtWriter_MpiIsend(events, nullptr, 1, 2, 0, 0, 20, 1);
            OTF2_EvtWriter_RmaGet(events, nullptr, 1, 0, 1, 7, 0);
        }
        OTF2_EvtWriter_MpiCollectiveEnd(events, nullptr, 1, OTF2_COLLECTIVE_OP_ALLREDUCE, 1,
                                        OTF2_COLLECTIVE_ROOT_NONE, 2400, 2400);
        OTF2_EvtWriter_MpiCollectiveEnd(events, nullptr, 1, OTF2_COLLECTIVE_OP_BCAST, 1, 0,
                                        rank == 2 ? 3000 : 0, 1000);
        OTF2_EvtWriter_MpiCollectiveEnd(events, nullptr, 1, OTF2_COLLECTIVE_OP_ALLTOALLV, 0,
                                        OTF2_COLLECTIVE_ROOT_NONE, 5, 5);
        OTF2_EvtWriter_Leave(events, nullptr, 2 + rank, 1);
        OTF2_EvtWriter_Leave(events, nullptr, 10, 0);
        OTF2_Archive_CloseEvtWriter(archive, events);
    }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_GlobalDefWriter* all = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(all, 5, 0, 10, OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteString(all, 0, region_name);
    for (const OTF2_Paradigm paradigm : {OTF2_PARADIGM_USER, OTF2_PARADIGM_MPI}) {
        OTF2_GlobalDefWriter_WriteRegion(all, paradigm == OTF2_PARADIGM_MPI ? 1 : 0, 0, 0, 0,
                                         OTF2_REGION_ROLE_FUNCTION, paradigm, 0, 0, 0, 0);
    }
    for (std::uint32_t rank = 0; rank < 3; ++rank) {
        OTF2_GlobalDefWriter_WriteLocation(all, locations[rank], 0, OTF2_LOCATION_TYPE_CPU_THREAD, 0, rank);
    }
    OTF2_GlobalDefWriter_WriteGroup(all, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, 3,
                                    locations.data());
    for (std::uint32_t comm = 0; comm < 2; ++comm) {
        OTF2_GlobalDefWriter_WriteGroup(all, 1 + comm, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, 3,
                                        (comm == 0 ? forwards : backwards).data());
        OTF2_GlobalDefWriter_WriteComm(all, comm, 0, 1 + comm, OTF2_UNDEFINED_COMM, 0);
    }
    OTF2_GlobalDefWriter_WriteRmaWin(all, 0, 0, 0, 0);
    OTF2_Archive_Close(archive);
}

TEST(Otf2Trace, GivesSendsCollectivesAndTimesInTheWorldsRanks) {
    const ScratchFolder folder;
    write_trace(folder.path() / "trace");
    for (const char* name : {"trace", "trace/traces.otf2"}) {
        EXPECT_THAT(summary_of(folder.path() / name),
                    ElementsAre("3: 0>2=120 1>0=7 2>0=1000 2>1=1000", "1 x allreduce of 800 by 3: 2 1 0",
                                "2 s, 1.8 computing", HasSubstr("MPI_Alltoallv")));
    }
    write_trace(folder.path() / "other", "EZTrace finalize");
    EXPECT_EQ(summary_of(folder.path() / "other")[1], "1 x allreduce of 2400 by 3: 2 1 0");
    std::filesystem::remove_all(folder.path() / "trace/traces");
    EXPECT_THAT([&] { return summary_of(folder.path() / "trace"); },
                Refuses("which belong in a folder beside this file, are missing"));
    EXPECT_THAT([&] { return summary_of(folder.write("other.otf2", "text")); },
                Refuses("cannot open it as an OTF2 trace"));
}
#endif
} // namespace
} // namespace topomgr::test
