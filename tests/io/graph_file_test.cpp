#include "topomgr/io/graph_file.hpp"

#include "tests/helpers/graph_text.hpp"
#include "tests/helpers/support.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/stencil.hpp"

#include <zlib.h>

namespace topomgr::test {
namespace {
using testing::ElementsAre;
using Cases = std::vector<std::pair<std::string, std::string>>;

TaskGraph read(const std::string& content, const std::string& name = "g", const std::string& format = "") {
    const ScratchFolder folder;
    return read_graph(folder.write(name, content), format);
}

/// Each content gives its graph, both when the format is named and when it has to be told.
void expect_graphs(const std::string& format, const Cases& cases) {
    for (const auto& [content, graph] : cases) {
        SCOPED_TRACE(content);
        EXPECT_NO_THROW(EXPECT_EQ(graph_text(read(content, "g", format)), graph));
        EXPECT_NO_THROW(EXPECT_EQ(graph_text(read(content)), graph));
    }
}

void expect_refusals(const std::string& format, const Cases& cases) {
    for (const auto& fault : cases) {
        EXPECT_THAT([&] { return read(fault.first, "g", format); }, Refuses(fault.second)) << fault.first;
        EXPECT_THAT([&] { return read(fault.first); }, Refuses(fault.second)) << fault.first;
    }
}

template <class T>
std::vector<T> copy_of(std::span<const T> items) {
    return {items.begin(), items.end()};
}

std::string profile(const std::string& point_to_point, const std::string& one_sided = "") {
    return "# POINT TO POINT\n" + point_to_point + "# OSC\n" + one_sided +
           "# COLLECTIVES\nC\t0\t1\t999 bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1,2\n"
           "A2A\t0\t999 bytes\t1 msgs sent\n";
}
} // namespace

TEST(Metis, IsReadInEveryForm) {
    const std::string path = "3: 0-1=5 1-2=7";
    expect_graphs("metis", {{"3 2 001\n2 5\n1 5 3 7\n2 7\n", path},
                            {"% by hand\r\n3 2 1\r\n 2 5 \r\n% middle\r\n3\t7  1 5\r\n2 7.0\r\n\r\n", path},
                            {"\xEF\xBB\xBF"
                             "3 2 111 1\n9 4 2 5\n9 0 1 5 3 7\n9 6 2 7",
                             path},
                            {"3 2 001\n2 5\n3 7\n\n", path},
                            {"3 2 001\n2 5\n1 5 3 7\n\n", path},
                            {"3 3 001\n1 9 2 5\n1 5 3 7\n2 7\n", path},
                            {"4 1\n\n4\n\n2\n", "4: 1-3=1"},
                            {"3 3\n2 3\n1 3\n1 2\n", "3: 0-1=1 0-2=1 1-2=1"},
                            {"2 0\n\n\n", "2:"}});
    EXPECT_THAT(copy_of(read("3 1 010\n4 2\n0 1\n6\n").loads()), ElementsAre(4, 0, 6));
}

TEST(Metis, ReadsWeightsOfEveryLengthExactly) {
    const std::string digits = "9123456780123456789";
    for (std::size_t length = 1; length <= digits.size(); ++length) {
        const std::string weight = digits.substr(0, length);
        EXPECT_EQ(graph_text(read("2 1 1\n2 " + weight + "\n1 " + weight)), "2: 0-1=" + weight);
    }
    EXPECT_EQ(read("2 1 1\n2 4294967297\n1 4294967297\n").total_weight(), 4294967297);
}

TEST(Metis, IsRefusedWithLineAndCause) {
    expect_refusals("metis",
                    {{"4294967312 2\n2\n1\n", "g:1: expected the number of tasks"},
                     {"100000000 1\n2\n1\n", "g:1: the header promises 100000000 tasks"},
                     {"4 4\n2 4\n1 3\n", "g:3: the file ends after 2 of the 4 tasks"},
                     {"3 3\n2 3\n1 3\n1", "g:1: the header promises 3 edges, or 6"},
                     {"3 2\n2\n1 4\n2\n", "g:3: expected a neighbour, a whole number from 1 to 3"},
                     {"3 2\n2\n0 3\n2\n", "g:3: expected a neighbour"},
                     {"3 2\n2\n1 3x\n2\n", "found '3x'"},
                     {"2 1 1\n2\n1 5\n", "g:2: task 1 has 1 number,"},
                     {"2 1 1\n2 -5\n1 -5\n", "g:2: expected a weight"},
                     {"2 1 1\n2 9223372036854775808\n1 1\n", "g:2: expected a weight"},
                     {"2 1 1\n2 5\n1 6\n", "g:2: the edge weighs 5 at one end and 6 at the other, on line 3"},
                     {"2 1\n\n2\n1\n", "g:4: more rows than the 2 tasks"},
                     {"2 1 10 2\n1 1 2\n1 1 1\n", "g:1: 2 loads per task"},
                     {"2 1 1 2\n2 5\n1 5\n", "g:1: 2 loads per task"},
                     // As wide as it is high, like a matrix.
                     {"3 3 10 2\n7 8 2 3\n9 9 1 3\n8 7 1 2\n", "g:1: 2 loads per task"}});
}

TEST(Scotch, IsReadWithAnyBaseLabelsWeightsAndLineBreaks) {
    expect_graphs("scotch", {{"0\n3 4\n0 000\n1 1\n2 0 2\n1 1\n", "3: 0-1=1 1-2=1"},
                             {"0\n3 4\n100 010\n1 5 101 2 5 100\n7 102 1 7 101", "3: 0-1=5 1-2=7"},
                             {"0\n2 2\n0 111\n70 3 1 5 20\n20 4 1 5 70\n", "2: 0-1=5"}});
    EXPECT_THAT(copy_of(read("0\n2 0\n1 001\n3 0\n4 0\n").loads()), ElementsAre(3, 4));
}

TEST(Scotch, IsRefusedWithLineAndCause) {
    expect_refusals("scotch", {{"0\n3 4\n0 000\n1 1\n2 0", "g:5: the file ends where a neighbour should be"},
                               {"0\n2 4\n0 000\n1 1\n1 0\n", "g:2: the header promises 4 arcs"},
                               {"0\n2 2\n1 000\n1 0\n1 1\n", "g:4: expected a neighbour"},
                               {"0\n2 2\n0 100\n5 1 6\n7 1 5\n", "g:4: no vertex has the label 6"},
                               {"0\n1 0\n0 000\n0\n0\n", "g:5: more data"}});
}

TEST(MatrixMarket, IsDirectedUnlessSymmetric) {
    const std::string banner = "%%MatrixMarket matrix ";
    expect_graphs(
        "matrix-market",
        {{banner + "coordinate real general\n% c\n3 3 3\n1 2 5e0\n2 1 1\n3 3 9\n", "3: 0>1=5 1>0=1"},
         {banner + "coordinate pattern symmetric\n3 3 2\n1 1\n3 1\n", "3: 0-2=1"},
         {banner + "array integer general\n2 2\n0\n3\n4\n0\n", "2: 0>1=4 1>0=3"},
         {banner + "array integer symmetric\n3 3\n0\n1\n2\n0\n3\n0\n", "3: 0-1=1 0-2=2 1-2=3"}});
}

TEST(MatrixMarket, IsRefusedWithLineAndCause) {
    const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
    expect_refusals("matrix-market", {{banner + "2 3 0\n", "g:2: the matrix is 2 by 3"},
                                      {banner + "2 2 2\n1 2 5\n", "g:3: the file ends after 1 of its 2"},
                                      {banner + "2 2 1\n1 2 5\n2 1 5\n", "g:4: more entries than the 1"},
                                      {banner + "2 2 1\n0 1 5\n", "g:3: expected a row"},
                                      {banner + "2 2 1\n1 2 0.5\n", "g:3: expected a weight"},
                                      {"%%MatrixMarket matrix array complex general\n", "g:1: a complex"}});
}

TEST(DenseMatrix, IsReadWithOrWithoutLabels) {
    const std::string sends = "3: 0>1=5 1>2=7 2>0=9";
    expect_graphs("dense", {{"0 5 0\n0 0 7\n9 0 0\n", sends},
                            {"0.0e+00,5.0e+00,0,\r\n\r\n0,0,7,\r\n9,0,0,", sends},
                            {"Bytes sent in run 12\n\na;b;c\n0;5;0\n0;0;7\n9;0;0\n", sends},
                            {",0,1,2\n0,0,5,0\n1,0,0,7\n2,9,0,0\n", sends},
                            {"\t1\t2\t3\n1\t0\t5\t0\n2\t0\t0\t7\n3\t9\t0\t0\n", sends},
                            {"rank,rank 0,rank 1,rank 2\nrank 0,0,5,0\nrank 1,0,0,7\nrank 2,9,0,0\n", sends},
                            {"Bytes sent from each rank to another\n0,5,0\n0,0,7\n9,0,0\n", sends},
                            {"Bytes in total\n0 5 0\n0 0 7\n9 0 0\n", sends},
                            {",u,v,w\nu,0,5,0\nv,0,0,7\nw,9,0,0\n", sends},
                            {"0,1,2,3\n8,5,0,0\n0,8,0,0\n0,0,8,0\n1,0,0,8\n", "4: 0>1=5 3>0=1"},
                            {"0 1 2 3\n0 0 0 0\n0 0 0 0\n0 0 0 0\n", "4: 0>1=1 0>2=2 0>3=3"},
                            {",0,1\n0,0,5\n1,7,0\n", "2: 0>1=5 1>0=7"}});
}

TEST(DenseMatrix, FollowsItsLabelsAndLeavesOutTotals) {
    const std::string sends = "3: 0>1=5 1>2=7 2>0=9";
    expect_graphs("dense",
                  {{",r0,r1,r2,Total\nr0,0,5,0,5\nr1,0,0,7,7\nr2,9,0,0,9\nTotal,9,5,7,21\n", sends},
                   {"source,0,1,2,All\n0,,5.0,,5\n1,,,7.0,7\n2,9.0,,,9\nAll,9.0,5.0,7.0,21\n", sends},
                   {"Sum of bytes,Column Labels,,,\nRow Labels,0,1,2,Grand "
                    "Total\n0,,5,,5\n1,,,7,7\n2,9,,,9\nGrand Total,9,5,7,21\n",
                    sends},
                   {",a,b,c\nc,9,0,0\nb,0,0,7\na,0,5,0\n", sends},
                   {"a b c\na 0 5 0\nc 9 0 0\nb 0 0 7\n", sends},
                   {"dst,a,b,c\nsrc,,,\nb,0,0,7\na,0,5,0\nc,9,0,0\n", sends},
                   {"src,a,b,c\ndst,,,\na,0,0,9\nb,5,0,0\nc,0,7,0\n", sends},
                   {"receiver,0,1,2\n0,0,0,9\n1,5,0,0\n2,0,7,0\n", sends},
                   {"to\\from,0,1,2\n0,0,0,9\n1,5,0,0\n2,0,7,0\n", sends},
                   {"target  0  1  2\nsource\n0  0  5  0\n1  0  0  7\n2  9  0  0\n", sends},
                   {",rank2,rank0,rank1\nrank0,0,0,5\nrank1,7,0,0\nrank2,0,9,0\n", sends},
                   {"2,0,1\n0,9,0\n0,0,5\n7,0,0\n", sends},
                   {"   0  1  2\n0  0  5  0\n1  0  0  7\n2  9  0  0\n", sends},
                   {"\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,5,0\n\"2\",0,0,7\n\"3\",9,0,0\n", sends},
                   {"V1 V2 V3\n1 0 5 0\n2 0 0 7\n3 9 0 0\n", sends},
                   {"source,0\n1,5\n2,7\n", "3: 1>0=5 2>0=7"},
                   {"source,r1,r2\nr0,5,0\nr1,0,7\n", "3: 0>1=5 1>2=7"},
                   {"source,0,1,2\n0,0,5,0\n1,9,0,7\n", "3: 0>1=5 1>0=9 1>2=7"}});
}

TEST(DenseMatrix, IsRefusedWithLineAndCause) {
    expect_refusals("dense",
                    {{"0 1 1 1\n1 0 1 1\n1 1 0 1\n",
                      "g:1: a traffic matrix has a row for each column, but this has 3 rows"},
                     {"0 5 0\n0 0 7\n", "has 2 rows and 3 columns; is it cut short?"},
                     {",a,b,c\na,0,5,0\nb,0,0,7\n", "has 2 rows and 3 columns"},
                     {",0,1,2\n0,0,5,0\n1,0,0,7\n", "has 2 rows and 3 columns; is it cut short?"},
                     {"source,0,1,2\n0,0,5,0\n1,0,0,7\n", "g:3: the matrix ends after 2 of its 3 rows"},
                     {"source,0,1,2\n0,,5,\n1,,,7\n2,9", "g:4: expected 3 numbers"},
                     {",a,b,c\na,0,5,0\na,0,0,7\nc,9,0,0\n", "a label is repeated"},
                     {"0 1 1 1\n1 0 1\n1 1 0 1\n1 1 1 0\n", "g:2: expected 4 numbers"},
                     {"0,5,0,5\n0,0,7,7\n9,0,0,9\n9,5,7,21\n", "g:4: this row holds the sums of those above"},
                     {",a,b,Summe\na,0,5,5\nb,7,0,7\nSumme,7,5,12\n", "g:4: this row holds the sums"},
                     {"NaN,1,1,1\n1,0,1,1\n1,1,0,1\n1,1,1,0\n", "g:1: expected a weight"},
                     {"0,,1,1\n1,0,1,1\n1,1,0,1\n1,1,1,0\n", "but found nothing"}});
}

TEST(EdgeList, IsReadByPositionOrByItsHeader) {
    const std::string sends = "3: 0>1=5 1>2=7";
    expect_graphs("edges", {{"0 1 5\n1 2 7\n", sends},
                            {"0 1 5 # halo\r1 2 7\r", sends},
                            {"Run 2024\n\"Bytes\";\"To\";\"From\"\n5;1;0\n;;\n7;2;1\n", sends},
                            {",source,target,weight\n0,0,1,5\n1,1,2,7\n", sends},
                            {"src,dst,messages,bytes,note\n0,1,9,5,\"a, b\"\n1,2,9,7,\n", sends},
                            {"# dst src bytes\n1 0 5\n2 1 7\n", sends},
                            {"to\tfrom\ttotal bytes\n1\t0\t5\n2\t1\t7\n", sends},
                            {"a b c\n0 1 5\n1 2 7\n", sends},
                            {",u,v\n0,4,5\n1,5,6\n", "7: 4>5=1 5>6=1"},
                            {",left,right\n0,4,5\n1,5,6\n", "7: 4>5=1 5>6=1"},
                            {"bytes\trank\tpeer\n5\t0\t1\n7\t1\t2\n", sends},
                            {"weight,node1,node2\n5,0,1\n7,1,2\n", sends},
                            {"Traffic, in bytes, per pair\n0,1,5\n1,2,7\n", sends},
                            {"Bytes per pair\n0 1 5\n1 2 7\n", sends},
                            {"Rank to rank traffic\n0 1 5\n1 2 7\n", sends},
                            {"Checked by,#N/A,\nsource,target,bytes\n0,1,5\n1,2,7\n", sends},
                            {"\"\",\"V1\",\"V2\"\n\"1\",4,5\n\"2\",5,6\n", "7: 4>5=1 5>6=1"},
                            {"\"V1\" \"V2\"\n\"1\" 4 5\n\"2\" 5 6\n", "7: 4>5=1 5>6=1"},
                            {"\ta\tb\n0\t4\t5\n1\t5\t6\n", "7: 4>5=1 5>6=1"},
                            {"first;bytes;second\n0;5;1\n1;7;2\n", sends},
                            {"Traffic between ranks\n0 1 5\n1 2 7\n", sends},
                            {"src,dst,amount\n0,1,5\n1,2,7\n", sends},
                            {"0 1 5\n1 2 7\n2 0 9\n", "3: 0>1=5 1>2=7 2>0=9"},
                            {"from to bytes\n0 1 5\n1 0 7\n9 0 0\n", "10: 0>1=5 1>0=7"},
                            {"1 2\n2 3\n3 1\n", "4: 1>2=1 2>3=1 3>1=1"},
                            {"0 1 5\n0 1 2\n1 0 1\n2 2 9\n2 3 4\n", "4: 0>1=7 1>0=1 2>3=4"},
                            {"0 1 3\n0 2 3\n1 2 4\n2 0 5\n", "3: 0>1=3 0>2=3 1>2=4 2>0=5"}});
}

TEST(EdgeList, IsReadByTheNamesThatProgramsWrite) {
    const std::string sends = "3: 0>1=5 1>2=7";
    expect_graphs("edges",
                  {{"bytes rank peer\n5 0 1\n7 1 2\n", sends},
                   {"peer,Size,Rank\n1,5,0\n2,7,1\n", sends},
                   {"# peer bytes rank\n1 5 0\n2 7 1\n", sends},
                   {"% columns: dst src bytes\n1 0 5\n2 1 7\n", sends},
                   {"recv_rank,send_rank,n_bytes\n1,0,5\n2,1,7\n", sends},
                   {"rank,src,bytes\n1,0,5\n2,1,7\n", sends},
                   {"time,rank,peer,tag,Bytes sent\n0.5,0,1,3,5\n0.7,1,2,3,7\n", sends},
                   {",Unnamed: 0,index,u,v,w\n0,0,9,0,1,5\n1,1,4,1,2,7\n", sends},
                   {"   source  target  bytes\n0       0       1      5\n1       1       2      7\n", sends},
                   {",0,1,2\n0,0,1,5\n1,1,2,7\n", sends},
                   {",source,target,bytes\n0,0,1,5\n1,1,2,7\nTotal,1,3,12\n", sends},
                   {",src,dst,bytes\nTotal,1,3,12\n1,1,2,7\n0,0,1,5\n", sends},
                   {"src,dst,bytes\n0,1,5\nsrc,dst,bytes\n1,2,7\nTotal,,12\n", sends},
                   {",,\n,from,to,bytes\n,0,1,5\n,1,2,7\n", sends},
                   {"| to | from | bytes |\n|---|:--|--:|\n| 1 | 0 | 5 |\n| 2 | 1 | 7 |\n", sends},
                   {"sep=;\nfrom;to;bytes\n0;1;5,0\n1;2;7,00\n", sends},
                   {"note\tto\tfrom\tbytes\n\t1\t0\t5\ntwo words\t2\t1\t7\n", sends},
                   {"0\t\t1\t5\n1\t2\t7\n", sends},
                   {"0,1,{'color': 'a, b', 'weight': 5}\n1,2,{'weight': np.int64(7)}\n", sends},
                   {"0 1 {}\n1 2 {}\n", "3: 0>1=1 1>2=1"},
                   {"# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n0\t1\n1\t2\n", "3: 0>1=1 1>2=1"},
                   {"id,dst,src\n1,1,0\n2,2,1\n", "3: 0>1=1 1>2=1"}});
}

TEST(EdgeList, KeepsCountsAndMultipliesOnlySizes) {
    // The arcs are 0>1, 1>0, 1>2 and 2>1.
    for (const char* table :
         {"source,target,size,count\n0,1,8,3\n2,1,5,2\n0,1,16,1\n",
          "n_msgs,msg_size,dst,src\n4,10,1,0\n2,5,1,2\n", "src,dst,messages,bytes\n0,1,4,40\n2,1,2,10\n"}) {
        EXPECT_EQ(graph_text(read(table)), "3: 0>1=40 2>1=10") << table;
        EXPECT_THAT(copy_of(read(table).message_counts()), ElementsAre(4, 0, 0, 2)) << table;
    }
    EXPECT_TRUE(read("source,target,size\n0,1,8\n").message_counts().empty());
}

TEST(EdgeList, IsRefusedWithLineAndCauseEvenInItsFirstRow) {
    expect_refusals(
        "edges",
        {{"from,to,bytes\nn/a,1,5\n1,2,7\n", "g:2: expected a rank"},
         {"from,to,bytes\nn/a,n/a,n/a\n1,2,7\n", "g:2: expected a rank"},
         {"src,dst,bytes\n#N/A,#N/A,#N/A\n0,1,5\n", "g:2: expected a rank"},
         {"src,dst,time\n0,1,1700000000\n", "g:1: 'src,dst,time': no column is named as the bytes"},
         {"id,src,dst\n7,0,1\n", "no column is named as the bytes"},
         {"src,dst,msgs\n0,1,5\n", "--columns bytes=msgs or bytes=none"},
         {"src,dst,size_kb\n0,1,5\n", "no column is named as the bytes"},
         {"src_rank,src_node,dst,bytes\n0,0,1,5\n", "two columns could be the source"},
         {"recv_side,send_side,bytes\n0,1,5\n", "these names do not fit a sender and then a receiver"},
         {"time,src,bytes\n0,1,5\n", "these names do not fit"},
         {"src,dst,size,n\n0,1,8,100\n", "--columns count=n or count=none"},
         {"src,dst,bytes,count\n0,1,8,100\n", "--columns size=bytes or bytes=bytes"},
         {"# receiver sender size in bytes\n0 1 5\n", "this comment could be a header"},
         {"4 3\n0 1\n1 2\n2 3\n", "g:1: '4 3': this could be an edge, or count"},
         {"4 4 3\n0 1 5\n1 2 7\n2 3 9\n", "g:1: '4 4 3': this could be an edge, or count"},
         {",src,dst,bytes\n0,0,1,5\n1,1,2,7\nSumme,1,3,12\n", "g:4: the rows above are numbered"},
         {"p,amt,q\n0,5,1\n", "nothing says which of the 3 columns is the source"},
         {"# p bytes q\n0 5 1\n", "g:1: '# p bytes q': this comment could be a header"},
         {"# dst src bytes [optional]\n1 0 5\n", "this comment could be a header"},
         {"p q\n1 0 3\n2 1 2\n", "one column more than this header"},
         {"0,1,2\n0,1,5\n1,2,7\n", "--columns header=yes or header=no"},
         {"0,0,3\n1,1,2\n2,2,0\n3,3,1\n", "could hold row numbers or senders"},
         {"# Nodes: 3 Edges: 2\n0 1 5\n", "g:1: this promises 2 edges"},
         {"0 1 {'cost': 5}\n", "g:1: no 'weight' or 'bytes'"},
         {"src,dst,size,count\n0,1,4294967296,4294967296\n", "g:2: size times count would not fit"},
         {"0,1,5\n#REF!,2,7\n", "g:2: expected a rank"},
         {"from,to,bytes\n0,1,\n1,2,\n", "g:2: expected a weight"},
         {"0 1 5\n1 2", "g:2: expected 3 columns"},
         {"0 1 5\n1 -2 5\n", "g:2: expected a rank"},
         {"0 1 5\n1 134217728 5\n", "g:2: expected a rank"},
         {"0 1 5\n1 2 50%\n", "found '50%'"},
         {"0\t1\t1,234\n1\t2\t5,678\n", "g:1: the mark in '1,234'"},
         {"0;1;5\n1;2;2.000\n", "g:2: the mark in '2.000'"},
         {"0;1;5\n1;2;2,000\n", "g:2: the mark in '2,000'"},
         {"from,to,a,b\n0,1,2,3\n", "no column is named as the bytes"}});
}

TEST(Formats, ThatCountTheirContentRefuseEveryCutThatChangesTheGraph) {
    // A ring of 12, whose last number has a first digit that is a task too.
    std::string metis = "12 12\n";
    std::string scotch = "0\n12 24\n1 000\n";
    std::string market = "%%MatrixMarket matrix coordinate integer symmetric\n12 12 12\n";
    for (int task = 1; task <= 12; ++task) {
        const std::string next = std::to_string(task % 12 + 1);
        const std::string row = next + " " + std::to_string((task + 10) % 12 + 1) + "\n";
        metis += row;
        scotch += "2 " + row;
        market += std::to_string(task) + " " + next + " 1\n";
    }
    const std::string chord = "12 2\n\n\n\n\n\n\n\n\n\n12\n12\n11 10\n";
    const std::string scotch_chord = "0\n12 4\n1 000\n0 0 0 0 0 0 0 0 0\n1 12\n1 12\n2 11 10\n";
    for (const std::string& whole : {metis, scotch, market, chord, scotch_chord}) {
        EXPECT_EQ(graph_text(read(whole.substr(0, whole.size() - 1))), graph_text(read(whole)));
        for (std::size_t size = 0; size < whole.size() - 1; ++size) {
            EXPECT_THROW(read(whole.substr(0, size)), InputError) << whole.substr(0, size);
        }
    }
}

TEST(Formats, AreNotGuessedWhereAFileCouldBeTwo) {
    for (const char* content : {"5 1 2\n1 5 3\n2 3 5\n", "9 100 2\n1 9 3\n2 3 9\n", "4 4\n2 4\n1 3\n"}) {
        EXPECT_THAT([&] { return read(content); }, Refuses("--graph-format")) << content;
    }
    EXPECT_EQ(graph_text(read("5 1\n2 5\n", "g.mat")), "2: 0>1=1 1>0=2");
    EXPECT_EQ(graph_text(read("4 4\n2 4\n1 3\n", "g.EDGES")), "5: 1>3=1 2>4=1");
}

TEST(Formats, NameWhatIsNoTrafficAtAll) {
    EXPECT_THAT([] { return read(""); }, Refuses("g:1: no traffic"));
    EXPECT_THAT([] { return read("512"); }, Refuses("g:1: no traffic"));
    EXPECT_THAT([] { return read("source,target\n"); }, Refuses("g:1: no traffic"));
    EXPECT_THAT(
        [] {
            return read(std::string("0\0 \0"
                                    "1\0",
                                    6));
        },
        Refuses("g:1: not plain text"));
    EXPECT_THAT([] { return read("0 1", "g", "xml"); }, Refuses("no graph format 'xml'"));
    EXPECT_THAT([] { return read_graph("no/such/graph"); }, Refuses("no/such/graph: no such file"));
}

TEST(Gzip, IsReadWholeOrRefused) {
    const ScratchFolder folder;
    const auto path = folder.path() / "g.gz";
    gzFile file = gzopen(path.c_str(), "wb");
    for (int line = 0; line < 5000; ++line) {
        gzputs(file, "0 1 5\n");
    }
    gzclose(file);
    EXPECT_EQ(graph_text(read_graph(path)), "2: 0>1=25000");
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 4);
    EXPECT_THAT([&] { return read_graph(path); }, Refuses("cut short"));
}

TEST(Profiles, AddSendsAndOneSidedTransfersButNotCollectivesAgain) {
    const ScratchFolder folder;
    folder.write("app.0.prof",
                 profile("E\t0\t1\t100 bytes\t2 msgs sent\t0,2,0\nI\t0\t1\t10 bytes\t1 msgs sent\n"));
    folder.write("app.1.prof", profile("", "S\t1\t0\t7 bytes\t2 msgs sent\nR\t1\t0\t1 bytes\t1 msgs sent\n"));
    folder.write("app.2.prof", profile(""));
    for (const auto& path : {folder.path(), folder.path() / "app", folder.path() / "app.1.prof"}) {
        EXPECT_EQ(graph_text(read_graph(path)), "3: 0>1=111 1>0=7") << path;
    }
}

TEST(Profiles, AreRefusedWhenIncompleteOrMixed) {
    const ScratchFolder folder;
    const auto read_folder = [&] { return read_graph(folder.path()); };
    EXPECT_THAT(read_folder, Refuses("expected Open MPI profiles"));
    folder.write("app.0.prof", profile("E\t0\t2\t100 bytes\t2 msgs sent\n"));
    EXPECT_THAT(read_folder, Refuses("app.0.prof:2: traffic with rank 2"));
    folder.write("app.2.prof", profile(""));
    EXPECT_THAT(read_folder, Refuses("the profile of rank 1 is missing"));
    folder.write("app.1.prof", "# POINT TO POINT\n");
    EXPECT_THAT(read_folder, Refuses("app.1.prof:1: the profile ends before"));
    folder.write("other.0.prof", profile(""));
    EXPECT_THAT(read_folder, Refuses("profiles of two runs"));
}

TEST(TaskTables, AreReadByPositionOrByTheirHeader) {
    const ScratchFolder folder;
    const TaskGraph pair = parse_stencil("2");
    for (const char* table :
         {"4\n9\n", "Load\r\n4.0\r\n\r\n9", "rank,load,note\n1,9,\n0,4,ok\n", ",cost\n0,4\n1,9\n",
          ",cost\n1,9\n0,4\n", "task_id,load\n1,9\n0,4\n", "id,load\n2,9\n1,4\n", ",id,load\n1,0,4\n0,1,9\n",
          "task_id,load\n101,4\n102,9\n", "task,load\n2,9\n1,4\n", ",0\n0,4\n1,9\n",
          "# load rank\n9 1\n4 0\n", "task,load\n0,4\n1,9\nTotal,13\n"}) {
        EXPECT_THAT(copy_of(read_task_loads(TextFile(folder.write("t", table)), pair).loads()),
                    ElementsAre(4, 9))
            << table;
    }
    for (const char* table :
         {"0.5 1\n-2 3\n", "id;y;x\n7;1;0.5\n8;3;-2\n", "task lat lon\n1 -2 3\n0 .5 1\n", "0,5;1\n-2;3,0\n",
          ",0,1\n1,-2,3\n0,0.5,1\n", "pos_y,load,pos_x\n1,7,0.5\n3,7,-2\n"}) {
        EXPECT_THAT(copy_of(read_task_coordinates(TextFile(folder.write("t", table)), pair).coordinates()),
                    ElementsAre(0.5, 1, -2, 3))
            << table;
    }
}

TEST(TaskTables, AreRefusedWithLineAndCause) {
    const ScratchFolder folder;
    for (const auto& fault :
         Cases{{"4\n", "t:1: 1 row of numbers from here on, for 2 tasks"},
               {"4\n5\n6\n", "t:1: 3 rows of numbers from here on, for 2 tasks"},
               {"0\n5\n6\n", "--columns header=yes"},
               {"0 4\n1 5\n", "t:1: '0 4': nothing says which of the 2 columns is the load"},
               {"task,load\n0,4\n0,5\n", "t:3: task 0 has a row already"}}) {
        EXPECT_THAT(
            [&] { return read_task_loads(TextFile(folder.write("t", fault.first)), parse_stencil("2")); },
            Refuses(fault.second));
    }
    EXPECT_THAT(
        [&] {
            return read_task_coordinates(TextFile(folder.write("t", "0,5 1\n2,5 3\n")), parse_stencil("2"));
        },
        Refuses("t:1: expected a coordinate such as -1.5, found '5 1'"));
}
} // namespace topomgr::test
