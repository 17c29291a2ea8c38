#include "tests/helpers/network_of.hpp"
#include "tests/helpers/support.hpp"

namespace topomgr::test {
namespace {
using testing::ElementsAre;

std::shared_ptr<const Network> with_table(const std::string& spec, const std::string& table) {
    const ScratchFolder folder;
    return network_of(spec, folder.write("site.txt", table));
}
} // namespace

TEST(SiteTable, IsReadInEveryUsualForm) {
    for (const char* table : {
             "n1 1 2 3\nn2 0 0 1\n",
             "2 4\nn1 1 2 3 0\nn2 0 0 1 1\n",
             "n1 rack-a big gpu 1 2 3\nn2 rack-b big cpu 0 0 1\n",
             "n1 0.75 1 2 3\nn2 1 0 0 1\n",
             "n1 1,2,3\nn2 0,0,1\n",
             "\"n1\" 1,2,3 new\n\"n2\" 0,0,1 old\n",
             "n1\track 3\t1\t2\t3\nn2\track 2\t0\t0\t1\n",
             "n1\tbig 1 2 3\nn2\tbig 0 0 1\n",
             "n1\t1\t2\t3 up\nn2\t0\t0\t1 up\n",
             "0,1,2,3\nn1,1,2,3\nn2,0,0,1\n",
             "host,rack,coord_x,coord_y,coord_z\nn1,0,1,2,3\nn2,0,0,0,1\n",
             "n1 \"rack 3\" 1 2 3\nn2 \"rack 2\" 0 0 1\n",
             "n1,rack 3,1,2,3\nn2,rack 2,0,0,1\n",
             "\xEF\xBB\xBFMap of 2024\r\n\r\nZ;Y;X;Host\r\n3;2;1;n1\r\n;;;\r\n1;0;0;n2\r\n",
             "# cores host x y z\n32 n1 1 2 3\n# the spare\n16 n2 0 0 1",
             "host,note,x,y,z,more\nn1,\"new, fast\",1,2,3,7\nn2,,0,0,1,\n",
             "host name\tcores\tx\ty\tz\nn1\t32\t1\t2\t3\nn2\t\t0\t0\t1\n",
             ",V1,V2,V3,V4\n1,n1,1,2,3\n2,n2,0,0,1\n",
             "n1 1 2 3\nn2 0 0 1\nTotal 1 2 4\n",
             "n1,2 sockets,1,2,3\nn2,4 sockets,0,0,1\n",
             "host,rack,torus_z,torus_y,torus_x\nn1,0,3,2,1\nn2,0,1,0,0\n",
             ",x,y,z\nn1,1,2,3\nn2,0,0,1\n",
             "host,dim1,dim2,dim3\nn1,1,2,3\nn2,0,0,1\n",
             "host;x;y;z\nn1;1,0;2,0;3,0\nn2;0,0;0,0;1,0\n",
             "# x, y and z are in routers\nn1 1 2 3\nn2 0 0 1\n",
         }) {
        SCOPED_TRACE(table);
        const auto machine = with_table("torus:4x4x4", table);
        EXPECT_EQ(machine->node_count(), 2);
        EXPECT_THAT(machine->coordinates(machine->node("n1")), ElementsAre(1, 2, 3));
        EXPECT_THAT(machine->coordinates(machine->node("n2")), ElementsAre(0, 0, 1));
    }
}

TEST(SiteTable, WinsOverTheGeminiRulesInEachOfCraysForms) {
    for (const char* table : {
             "7 c1-0c2s3n1 compute 1 2 3\n4 c0-0c0s0n0 service 0 0 0\n",
             "7,c1-0c2s3n1 compute,1,2,3\n4,c0-0c0s0n0 service,0,0,0\n",
             "nid,cname,type,x,y,z\n7.0,c1-0c2s3n1,compute,1,2,3\n4.0,c0-0c0s0n0,Service,0,0,0\n",
             "NID NIC-Addr Node Gemini Type X Y Z\n--- -------- ---- ------ ---- - - -\n"
             "7 12 c1-0c2s3n1 c1-0c2s3g0 compute 1 2 3\n4 0 c0-0c0s0n0 c0-0c0s0g0 service 0 0 0\n",
             "#\ncpu=1,slot=3,cage=2,cab_position=1,cab_row=0,x_coord=1,y_coord=2,z_coord=3,"
             "processor_type='compute',processor_id=7\ncpu=0,slot=0,cage=0,cab_position=0,cab_row=0,"
             "x_coord=0,y_coord=0,z_coord=0,processor_type='service',processor_id=4\n",
         }) {
        SCOPED_TRACE(table);
        const auto machine = with_table("gemini:11x6x8", table);
        const NodeId node = machine->node("7");
        EXPECT_EQ(node, NodeId{1});
        EXPECT_EQ(machine->node_name(node), "nid00007");
        EXPECT_EQ(machine->node("c1-0c2s3n1"), node);
        EXPECT_THAT(machine->coordinates(node), ElementsAre(1, 2, 3));
        EXPECT_EQ(machine->port(node), 1);
        EXPECT_TRUE(machine->is_compute(node));
        EXPECT_FALSE(machine->is_compute(machine->node("nid00004")));
        EXPECT_FALSE(machine->find_node("6"));
    }
}

TEST(SiteTable, GivesNodesOnOneRouterTheirOwnPorts) {
    const auto machine = with_table("mesh:4", "a 2\nb 0\nc 2\nd 2\n");
    EXPECT_EQ(machine->port_count(), 3);
    EXPECT_EQ(machine->port(machine->node("d")), 2);
    EXPECT_EQ(machine->hops(machine->node("a"), machine->node("d")), 0);
}

TEST(SiteTable, TakesPortsFromNidsThatHaveADomain) {
    const auto machine = with_table("gemini:2x2x8", "nid00013.site 0 0 0\nnid00012.site 0 0 0\n");
    EXPECT_EQ(machine->node_name(NodeId{0}), "nid00012.site");
    EXPECT_EQ(machine->port(machine->node("nid00013")), 1);
}

TEST(SiteTable, CannotNameMoreAxesThanTheMachineHas) {
    EXPECT_THAT([] { return with_table("torus:8x8", "host,x,y,z\na,0,0,0\nb,0,0,3\n"); },
                Refuses("the machine has no Z axis"));
}

TEST(SiteTable, IsRefusedWithLineAndCause) {
    for (const auto& fault : std::vector<std::pair<std::string, std::string>>{
             {"", "site.txt:1: no row has"},
             {"a 0 0 0\nb 4 0 0\n", "site.txt:2: node 'b' has x=4, but the machine spans x=0..3"},
             {"a 0 0 0\nb 0 -1 0\n", "site.txt:2: expected a coordinate"},
             {"a 0 0 0\nb 1 0", "site.txt:2: expected a node's name and 3 coordinates"},
             {"a 0 ? 0\nb 1 0 0\n", "site.txt:1: expected a node's name and 3 coordinates"},
             {"a 0 0 0 1\nb 1 ? 0 1\n", "site.txt:2: 3 numbers follow the name, but 4 on line 1"},
             {"host,x,y,z\na,,0,0\nb,1,0,0\n", "site.txt:2: expected a coordinate"},
             {"node name z y x\na 0 0 1\n",
              "site.txt:1: 'node name z y x': this header has 5 columns, but line 2 has 4"},
             {"1 0 0 0\nnid00001 1 0 0\n", "site.txt:2: 'nid00001' is on line 1 too"},
             {"0 0 0 0\n1 0 0 0\n2 0 0 0\n", "site.txt:3: 'nid00002' is a third node on one Gemini"},
             {"\"a b\" 0 0 0\n", "site.txt:1: expected one node's name"},
             {"0,n1,0,0,0\n1,n2,1,0,0\n",
              "site.txt:1: '0,n1,0,0,0': the first column could hold row numbers"},
             {"host,rack,row,col,level\na,0,0,0,1\n", "nothing says which of the 5 columns is the x"},
             {"# node rack tx ty tz\na 0 1 2 3\n", "this comment could be a header"},
             {"a,1,,3,0\nb,1,2,3,\n", "site.txt:1: a cell among the coordinates is empty"},
             {"host,x,y,cores\na,0,0,2\n", "nothing says which of the 4 columns is the z"},
             {"3 4\na 0 0 0 0\nb 1 0 0 0\n", "site.txt:1: this promises 3 nodes, but there are 2"},
             {"n[1-2] 0 0 0\n", "site.txt:1: expected one node's name"}}) {
        EXPECT_THAT([&] { return with_table("gemini:4x4x4", fault.first); }, Refuses(fault.second))
            << fault.first;
    }
}
} // namespace topomgr::test
