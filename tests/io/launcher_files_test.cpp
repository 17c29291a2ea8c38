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
    for (const HostMention& mention : read_allocation_file(TextFile(folder.write("hosts", content)))) {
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

TEST(AllocationFile, IsReadInAllOfOpenMpisGrammar) {
    for (const char* content :
         {"head slots=0\nn1 slots=2\nn2 slots=1\n", "n1 slots = 2\nn2 slots= 1 max_slots =3\n",
          "n1 slots=2 port=2222\nn2 username=me user-name=me\n", "me@n1 count=2\nme@n2\n",
          "// ours\nn1 cpu-max=2 // two\n/* n7\nn8 */ n2 slots_max=1 # see /*\n",
          "n1 max_count=2\nn3 slots=4\nn2\n^n3\n", "^me@n3.site\nn[1,1,3,2]\n",
          "rank 0=n1 slot=0\nrank 1 = n1 slot=1-2,4\nrank 2=n2 slot=0:1\n",
          "# host slots\nn1 slots=2\nn2 slots=1\n", "n1:2 ifhn=n1-ib\nn2 binding=core\n"}) {
        EXPECT_THAT(hosts_in(content), ElementsAre("n1", "n1", "n2")) << content;
    }
    EXPECT_THAT(hosts_in("fe80::1 slots=2\n10.0.0.2\n"), ElementsAre("fe80::1", "fe80::1", "10.0.0.2"));
}

TEST(AllocationFile, IsReadAsCharmrunAndGridEngineHaveIt) {
    for (const char* content :
         {"group main\nhost n1\nhost n1\nhost n2\n", "host n1 ++cpus 2\nhost n2\n",
          "# ours\ngroup main ++cpus 2 ++shell ssh\n  host n1 ++pathfix /a /b\n  host n2 cpus 1 ++ext .ib\n",
          "group spare ++cpus 8\nhost n9\ngroup main\nhost n1 ++cpus 2\nhost n2\ngroup other\nhost n8\n",
          "++cpus 2\ngroup main\nhost n1\nhost n2 ++cpus 1 ++setup echo cpus 9\n",
          "group main ++shell ssh\n++cpus 2\nhost n1\n++cpus 1\nhost n2\n++login me\n",
          "n1 2 all.q@n1 UNDEFINED\nn2 1 all.q@n2 UNDEFINED\n",
          "n1 1 short@n1 0,0:0,1\nn1 1 long@n1 <NULL>\nn2 1 long@n2 1,0\n",
          "n1 2 all.q UNDEFINED\nn2 1 all.q UNDEFINED"}) {
        EXPECT_NO_THROW(EXPECT_THAT(hosts_in(content), ElementsAre("n1", "n1", "n2"))) << content;
    }
}

TEST(AllocationFile, IsReadBelowTitlesAndBesideLabelsAndTotals) {
    for (const char* content :
         {"Saved on Monday\n\nn1\nn1\nn2\n", "Nodes:\nn1 slots=2\nn2\n", "Nodes\nn1 slots=2\nn2 slots=1\n",
          "Allocation\nhost\nn1\nn1\nn2\n", "Our job 4711\nHost name\nn1\nn1\nn2\n",
          "host\nn1\nn1\nhost\nn2\n", "host,slots\nn1,2\nn2,1\nGrand Total,3\n",
          "partition,host,count\nall,n1,2\nall,n2,1\n", ",0\n0,n1\n1,n1\n2,n2\n",
          "\"\",\"x\"\n\"1\",\"n1\"\n\"2\",\"n1\"\n\"3\",\"n2\"\n",
          "\"host\"\n\"1\" \"n1\"\n\"2\" \"n1\"\n\"3\" \"n2\"\n", ",slots\nn1,2\nn2,1\n",
          "# slots host\n2 n1\n1 n2\n", "# compute nodes\nn1 n1\nn2\n", "rank,host\n2,n2\n0,n1\n1,n1\n",
          "NodeList|NTasks\nn1|2\nn2|1\n", "host;slots\nn1;2,0\nhead;0\nn2;1,0\n"}) {
        EXPECT_NO_THROW(EXPECT_THAT(hosts_in(content), ElementsAre("n1", "n1", "n2"))) << content;
    }
    EXPECT_THAT(hosts_in(",0\n0,9\n1,12\n"), ElementsAre("9", "12"));
    EXPECT_THAT(hosts_in("head\nn1\n"), ElementsAre("head", "n1"));
}

TEST(AllocationFile, IsRefusedWithLineAndCause) {
    for (const auto& fault :
         Cases{{"# nothing\n", "hosts:1: no hosts"},
               {"host,slots,note\n", "hosts:1: no hosts below the header"},
               {"a slots=0\n", "hosts:1: no hosts in this file, or none with a slot"},
               {"a\nb slots=-1\n", "hosts:2: expected a slot count"},
               {"a\nb 4\n", "hosts:2: 'b 4': a number could be a host, a count or the row's"},
               {"      4 n1\n      2 n2\n", "--columns host=2 or host=2,slots=1"},
               {"n1,idle\nn2,busy\n", "hosts:1: 'n1,idle': these could all be hosts, or a table's columns"},
               {"rack,where\nr1,n1\n",
                "hosts:1: 'rack,where': nothing says which of the 2 columns is the host"},
               {"n1,idle,12:30\nn2,idle,12:45\n", "hosts:1: 'n1,idle,12:30': a number could be"},
               {"4 0\n2 1\n", "hosts:1: '4 0': a number could be"},
               {"n1 slots=2 4\n", "hosts:1: '4' could be a host or a count"},
               {"Tuesday\nalpha\nbeta\n", "hosts:1: 'Tuesday' could be a title"},
               {"cluster\nn1\nn2\n", "hosts:1: 'cluster' could be a title"},
               {"big job\nn1\nn2\n", "hosts:1: 'big job' could be a title"},
               {"Idle nodes\nn1 n2\nn3 n4\n", "hosts:1: 'Idle nodes' could be a title"},
               {"0\nn1\nn2\n", "hosts:1: '0' could be a title"},
               {"host\nn1 4\n", "hosts:2: 'n1 4': a number could be"},
               {"a\n#N/A\n", "hosts:2: a host name cannot hold '#'"},
               {"a\nslots=2\n", "hosts:2: slots without a host"},
               {"a slots=2 slots=3\n", "hosts:1: this host's slots are given twice"},
               {"a slots=4 max_slots=2\n", "hosts:1: 4 slots are more than the limit of 2"},
               {"a sockets=2\n", "hosts:1: a host file has no key 'sockets'"},
               {"a\n+n0\n", "hosts:2: '+n0' stands for a host of the job"},
               {"a\n/* b\n", "hosts:2: this comment is not closed"},
               {"group spare\nhost a\n", "no host in the group 'main'"},
               {"group main\nnode a\nhost b\n", "hosts:2: expected 'group NAME' or 'host NAME'"},
               {"n1 2 all.q@n1 UNDEFINED\nn2 1", "hosts:2: expected Grid Engine's host, slots and queue"},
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
