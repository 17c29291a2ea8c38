#include "tests/helpers/support.hpp"
#include "topomgr/io/exports/export_file.hpp"
#include "topomgr/io/hosts/allocation_file.hpp"
#include "topomgr/io/hosts/hostlist.hpp"
#include "topomgr/io/placement_file.hpp"
#include "topomgr/io/text/output_file.hpp"

#include <rapidcheck/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <sstream>

namespace topomgr::test {
namespace {
namespace fs = std::filesystem;
using testing::ElementsAre;
using Words = std::vector<std::string>;
using Cases = std::vector<std::pair<std::string, std::string>>;

Words hosts_in(const std::string& content) {
    const ScratchFolder folder;
    Words names;
    for (const HostMention& mention : read_allocation_file(folder.write("hosts", content))) {
        names.push_back(mention.name);
    }
    return names;
}

std::string content_of(const fs::path& path) {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// Without comments.
std::string written(const std::string& format, const Allocation& job, std::vector<std::int32_t> slots) {
    std::istringstream text(format_placement(format, job, Mapping(std::move(slots), job.slot_count())));
    std::string rows;
    for (std::string line; std::getline(text, line);) {
        rows += line.starts_with('#') ? "" : line + "\n";
    }
    return rows;
}
} // namespace

TEST(Hostlist, KeepsPaddingOrderAndRepeats) {
    const Words hosts{"n1", "n01", "n008", "n009", "n010"};
    EXPECT_EQ(expand_hostlist("n1,n01,n[008-010]"), hosts);
    EXPECT_EQ(expand_hostlist(fold_hostlist(hosts)), hosts);
    EXPECT_EQ(expand_hostlist("n[3,1,3] n[9-10]"), (Words{"n3", "n1", "n3", "n9", "n10"}));
    EXPECT_EQ(expand_hostlist("r[0-1]n[1-2].ib"), (Words{"r0n1.ib", "r0n2.ib", "r1n1.ib", "r1n2.ib"}));
}

TEST(Hostlist, FoldsRuns) {
    EXPECT_EQ(fold_hostlist(Words{"n08", "n09", "n10", "n12", "login", "m1"}), "n[08-10,12],login,m1");
}

RC_GTEST_PROP(AnyHosts, ComeBackFromTheirFoldedList, ()) {
    Words hosts(*rc::gen::inRange(0, 30));
    for (std::string& host : hosts) {
        host = *rc::gen::element("n", "n", "n0", "r1n", "") +
               std::to_string(*rc::gen::element(8, 9, 10, 11, 99, 100));
    }
    RC_ASSERT(expand_hostlist(fold_hostlist(hosts)) == hosts);
}

TEST(Hostlist, IsRefusedWithTheCause) {
    for (const auto& fault : Cases{{"n[5-3]", "runs backwards"},
                                   {"n[1-", "without its ']'"},
                                   {"n1]", "cannot hold ']'"},
                                   {"n[]", "expected a number"},
                                   {"n[a-c]", "expected a number"},
                                   {"two/words", "cannot hold '/'"},
                                   {"-n", "cannot start with '-'"},
                                   {"n[0-99999999999]", "too many hosts"},
                                   {"a[1-9999]b[1-9999]", "too many hosts"}}) {
        EXPECT_THAT([&] { return expand_hostlist(fault.first); }, Refuses(fault.second)) << fault.first;
    }
}

TEST(AllocationFile, IsReadAsEachLauncherWritesIt) {
    for (const char* content : {"n1\nn1\nn2\n",
                                "n[1,1] n2",
                                "# job\r\nn1 slots=2 max_slots=4\r\n\r\nn2\r\n",
                                "n1:2\nn2:1\n",
                                "n1*2\nn2\n",
                                "\xEF\xBB\xBFHost\nn1\nn1\nn2\n",
                                "Our job\n\nnote,Node,slots\n\"a, b\",n1,2\n,n2,1\n",
                                "Details,\nhost,slots\nn1,2\nn2,1\n",
                                "Hosts of the job\nNode\nn1\nn1\nn2",
                                "n1 cpu=2\nn2 count=1\n",
                                "n1:2,n2:1\n",
                                "node,nid\nn1,4\nn1,4\nn2,9\n",
                                "HOSTNAMES\nn1\nn1\nn2\n",
                                "node,hostname\n0,n1\n0,n1\n1,n2\n",
                                "n1*2 n2\n",
                                "n1,n[1,2]:1\n",
                                "n1 slots=2 n2 slots=1\n",
                                "n1 max_slots=2\nn2 max_slots=4 slots=1\n",
                                "PARTITION NODES STATE NODELIST\nbatch 1 idle n1\ndebug 2 idle n[1-2]\n",
                                "nodes,nodelist(reason)\n1,n1\n2,n[1-2]\n"}) {
        EXPECT_THAT(hosts_in(content), ElementsAre("n1", "n1", "n2")) << content;
    }
    EXPECT_THAT(hosts_in("a\nnode\nb\n"), ElementsAre("a", "node", "b"));
    EXPECT_THAT(hosts_in("host slots=2\n"), ElementsAre("host", "host"));
}

TEST(AllocationFile, IsRefusedWithLineAndCause) {
    for (const auto& fault :
         Cases{{"# nothing\n", "hosts:1: no hosts"},
               {"a\nb slots=0\n", "hosts:2: expected a slot count"},
               {"a\nb 4\n", "hosts:2: '4' could be a host or a count"},
               {"host,slots\na,2\nTotal,2\n", "hosts:3: this looks like a row of totals"},
               {"host,slots\na,2\nGrand Total,2\n", "hosts:3: this looks like a row of totals"},
               {",0\n0,9\n1,12\n", "hosts:2: the first column looks like row numbers"},
               {"\"host\"\n\"1\" 9\n\"2\" 12\n", "hosts:2: the first column looks like row numbers"},
               {"a\n#N/A\n", "hosts:2: a host name cannot hold '#'"},
               {"a\nslots=2\n", "hosts:2: slots without a host"},
               {"host,note\na,x\n,y\n", "hosts:3: expected a host in column 1"},
               {"a\nn[3-1]\n", "hosts:2: the range '3-1' runs backwards"}}) {
        EXPECT_THAT([&] { return hosts_in(fault.first); }, Refuses(fault.second)) << fault.first;
    }
}

TEST(Placement, IsWrittenInEachLaunchersTerms) {
    // Slots 0 and 1 are on nid 9 and slots 2 and 3 on nid 4. The cycle is not its own inverse.
    const Allocation job = allocate("gemini:11x6x8", "9,4", 2);
    const std::vector slots{1, 2, 3, 0};
    EXPECT_EQ(written("slots", job, slots), "1\n2\n3\n0\n");
    EXPECT_EQ(written("hostfile", job, slots), "nid00009\nnid00004\nnid00004\nnid00009\n");
    EXPECT_EQ(written("rankfile", job, slots), "rank 0=nid00009 slot=1\nrank 1=nid00004 slot=0\n"
                                               "rank 2=nid00004 slot=1\nrank 3=nid00009 slot=0\n");
    EXPECT_EQ(written("cray", job, slots), "3,0\n1,2\n");
    // LAMMPS gives the process that was launched as the first number the rank of the second.
    EXPECT_EQ(written("lammps", job, slots), "0 3\n1 0\n2 1\n3 2\n");
    EXPECT_EQ(written("bgq", allocate("torus:4x4x4x4x2", "6,256", 2), {3, 0}), "0 0 0 0 1 1\n2 1 0 0 0 0\n");
}

TEST(Placement, IsRefusedWhereAFormatCannotSayIt) {
    const Allocation job = allocate("torus:2");
    EXPECT_THAT([&] { return written("cray", job, {0, 0, 1}); }, Refuses("one task per slot"));
    EXPECT_THAT([&] { return written("lammps", job, {1}); }, Refuses("task 0 is in slot 1"));
    EXPECT_THAT([&] { return written("bgq", job, {0}); }, Refuses("5 axes"));
    EXPECT_THAT([&] { return written("xml", job, {0}); }, Refuses("no format 'xml'"));
}

TEST(HostNames, CannotAddALineOrAWordToAFile) {
    const Mapping mapping = Mapping::launcher_order(2, 2);
    for (const char* name :
         {"a\nrank 9=b slot=0", "a\rb", "a slots=9", "a,b", "a[1-2]", "-x", "a#b", "+n0", ""}) {
        SCOPED_TRACE(name);
        const Allocation job = allocate("torus:2").with_host_names({"fine", name});
        const TimeModel model(job.network());
        EXPECT_THAT([&] { return format_placement("hostfile", job, mapping); }, Refuses("host"));
        EXPECT_THAT([&] { return format_placement("rankfile", job, mapping); }, Refuses("host"));
        EXPECT_THAT([&] { return format_export("simgrid-hosts", TopoManager(job), model); }, Refuses("host"));
        for (const char* format : {"simgrid", "graphml", "dot"}) {
            const std::string plain = format_export(format, TopoManager(allocate("torus:2")), model);
            EXPECT_EQ(std::ranges::count(format_export(format, TopoManager(job), model), '\n'),
                      std::ranges::count(plain, '\n'));
        }
    }
    for (const char* name : {"a\nb", "a b", "a,b", "a[1-2]", "-x"}) {
        EXPECT_THAT([&] { return fold_hostlist(Words{"fine", name}); }, Refuses("cannot hold the name"));
    }
}

TEST(AtomicOutput, ReplacesTheTargetOfALinkAndKeepsItsPermissions) {
    const ScratchFolder folder;
    const fs::path file = folder.write("file", "old");
    fs::permissions(file, fs::perms::owner_all);
    fs::create_symlink("file", folder.path() / "link");
    write_file_atomically(folder.path() / "link", "new");
    EXPECT_EQ(content_of(file), "new");
    EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_all);
    EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
}

TEST(AtomicOutput, FollowsALinkToAFileThatIsNotThereYet) {
    const ScratchFolder folder;
    fs::create_symlink("file", folder.path() / "link");
    write_file_atomically(folder.path() / "link", "new");
    EXPECT_EQ(content_of(folder.path() / "file"), "new");
}

TEST(AtomicOutput, LeavesTheOldFileAndNothingElseWhenAWriteFails) {
    const ScratchFolder folder;
    const fs::path file = folder.write("file", "old");
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tiny{16, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    EXPECT_THROW(write_file_atomically(file, std::string(100, 'x')), Error);
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(content_of(file), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}
} // namespace topomgr::test
